"""How sure a score is, from what the recipe did on authors that it was not trained on."""

import math
from collections.abc import Sequence
from functools import lru_cache
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
from pydantic import BaseModel, Field

from ..core.results import Band
from ..core.traits import Floats, Scale
from .usage import Usage

PERCENTS = np.linspace(0, 100, 41)  # where a distribution's quantiles are stored
_ONE_DEVIATION = 100 * NormalDist().cdf(1)

Quantiles = tuple[float, ...]


class Situation(NamedTuple):
    """What decides how sure a score is."""

    corpus: int  # the one that the text resembles; one past the last, for writing that is like none of them
    prompted: bool
    words: int


class Correlation(BaseModel):
    """Pearson's r with its 95% interval."""

    r: float
    low: float
    high: float


class Outcome(BaseModel):
    """One trait in one case."""

    scores: Quantiles  # of the out-of-fold scores
    misses: tuple[float, float] | None  # 10th and 90th percentile of label minus score; none without such labels
    correlation: Correlation | None


class Case(BaseModel):
    """One kind of writing, at one length, with or without demographics."""

    corpus: int
    prompted: bool
    words: int = Field(gt=0)
    authors: int
    traits: dict[str, Outcome]


class Calibration(BaseModel):
    people: dict[str, Quantiles]  # of real scores, for the traits that had them
    cases: list[Case] = Field(min_length=1)
    left_out: list[Case] = []  # each corpus's, from a model that learned from none of its authors
    usage: Usage

    def nearest(self, situation: Situation) -> list[Case]:
        """The cases of the same corpus come first, and then those for writing of any kind."""
        corpus, prompted, words = situation
        general = max((case.corpus for case in self.left_out), default=-2) + 1

        def distance(case: Case) -> tuple[bool, bool, bool, float]:
            other_length = abs(math.log(case.words / words))
            return case.corpus != corpus, case.prompted != prompted, case.corpus != general, other_length

        return sorted(self.cases, key=distance)

    def range_without_text(self, trait: str) -> tuple[float, float]:
        """The middle 80% of real scores, or NaN where there were none."""
        low, high = np.interp([10, 90], PERCENTS, self.people[trait]) if trait in self.people else (np.nan, np.nan)
        return float(low), float(high)

    def percentile(self, trait: str, score: float) -> int | None:
        return _whole_percent(_rank(score, self.people[trait])) if trait in self.people else None


def score_range(nearest: Sequence[Case], trait: str, scale: Scale, score: float) -> tuple[float, float] | None:
    """Where 80% of such writers' real scores fall: a conformal range, from the nearest case that has one."""
    for case in nearest:
        if misses := case.traits[trait].misses:
            low, high = score + min(misses[0], 0), score + max(misses[1], 0)
            return round(max(low, scale.low), 2), round(min(high, scale.high), 2)
    return None


def lean_of(nearest: Sequence[Case], trait: str, score: float, words: int) -> int:
    """The score's place among those of texts of this length, between the next shorter case and the next longer one."""
    alike = [case for case in nearest if (case.corpus, case.prompted) == (nearest[0].corpus, nearest[0].prompted)]
    shorter = next((case for case in alike if case.words <= words), alike[0])
    longer = next((case for case in alike if case.words >= words), alike[0])
    lower, upper = (_rank(score, case.traits[trait].scores) for case in (shorter, longer))
    if shorter.words == longer.words:
        return _whole_percent(lower)
    return _whole_percent(
        lower + (upper - lower) * math.log(words / shorter.words) / math.log(longer.words / shorter.words)
    )


def band_of(lean: int) -> Band:
    return "high" if lean > _ONE_DEVIATION else "low" if lean < 100 - _ONE_DEVIATION else "middle"


def _whole_percent(rank: float) -> int:
    return min(max(round(rank), 1), 99)


def _rank(value: float, quantiles: Quantiles) -> float:
    return float(np.interp(value, *_ranks(quantiles)))


@lru_cache(maxsize=1024)
def _ranks(quantiles: Quantiles) -> tuple[Floats, Floats]:
    """Questionnaire scores tie often, and a tie stands at the middle of its ranks."""
    levels, groups = np.unique(quantiles, return_inverse=True)
    return levels, np.bincount(groups, PERCENTS) / np.bincount(groups)
