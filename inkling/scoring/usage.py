"""Telling a text whose wording is unlike the training texts'."""

import math
from collections.abc import Sequence
from itertools import repeat

import numpy as np
from pydantic import BaseModel, Field

_STEEPNESS = 3  # so that about half a unit over the limit gets the whole cut
_LEAST_FAMILIARITY = 0.2


class Usage(BaseModel):
    surprises: dict[str, float]  # minus the log of each common word's share of the training texts
    rare: float  # the surprise of any other word
    limits: list[tuple[int, float]] = Field(min_length=1)  # by length in words, the most that a familiar text has

    def surprise(self, words: Sequence[str]) -> float:
        return sum(map(self.surprises.get, words, repeat(self.rare))) / max(len(words), 1)

    def familiarity(self, words: Sequence[str]) -> float:
        """1 for a familiar text. Beyond the limit a head extrapolates wildly, so its part of a logit is cut by this."""
        lengths, limits = zip(*self.limits, strict=True)
        excess = self.surprise(words) - np.interp(math.log(len(words) or 1), np.log(lengths), limits)
        return max(math.exp(-_STEEPNESS * max(excess, 0)), _LEAST_FAMILIARITY)
