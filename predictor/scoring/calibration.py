"""How sure a score is, from what the recipe did on authors that it was not trained on."""

import math
from collections.abc import Sequence
from statistics import NormalDist
from typing import Literal, NamedTuple, TypedDict

import numpy as np
from pydantic import BaseModel, Field

from .traits import Scale

PERCENTS = np.linspace(0, 100, 41)  # where a distribution's quantiles are stored
_ONE_DEVIATION = 100 * NormalDist().cdf(1)

Band = Literal["low", "middle", "high"]


class Situation(NamedTuple):
    """What decides how sure a score is."""

    corpus: int  # the one that the text resembles
    prompted: bool
    words: int


class Correlation(BaseModel):
    """Pearson's r with its 95% interval."""

    r: float
    low: float
    high: float


class Outcome(BaseModel):
    """One trait in one case."""

    scores: list[float]  # quantiles of the out-of-fold scores
    misses: tuple[float, float] | None  # 10th and 90th percentile of label minus score; none without such labels
    correlation: Correlation | None


class Case(BaseModel):
    """One kind of writing, at one length, with or without demographics."""

    corpus: int
    prompted: bool
    words: int
    authors: int
    traits: dict[str, Outcome]


class TraitScore(TypedDict):
    score: float
    low: float | None
    high: float | None
    percentile: int | None
    lean: int
    band: Band | None
    correlation: dict[str, float] | None


class Calibration(BaseModel):
    people: dict[str, list[float]]  # quantiles of real scores, for the traits that had them
    cases: list[Case] = Field(min_length=1)

    def _nearest(self, situation: Situation) -> list[Case]:
        corpus, prompted, words = situation
        return sorted(
            self.cases, key=lambda c: (c.prompted != prompted, c.corpus != corpus, abs(math.log(c.words / words)))
        )

    def range(self, trait: str, scale: Scale, score: float, situation: Situation) -> tuple[float, float] | None:
        """Where 80% of such writers' real scores fall."""
        for case in self._nearest(situation):
            if misses := case.traits[trait].misses:
                low, high = score + min(misses[0], 0), score + max(misses[1], 0)
                return round(max(low, scale.low), 2), round(min(high, scale.high), 2)
        return None

    def describe(self, trait: str, scale: Scale, score: float, situation: Situation) -> TraitScore:
        nearest = self._nearest(situation)
        lean = _rank(score, nearest[0].traits[trait].scores)
        low, high = self.range(trait, scale, score, situation) or (None, None)
        # An r is only ever quoted from the same kind of writing.
        correlation = next((c.traits[trait].correlation for c in nearest if c.corpus == situation.corpus), None)

        band: Band | None = None
        if correlation and correlation.r > 0:
            band = "high" if lean > _ONE_DEVIATION else "low" if lean < 100 - _ONE_DEVIATION else "middle"
        return {
            "score": round(score, 3),
            "low": low,
            "high": high,
            "percentile": _rank(score, self.people[trait]) if trait in self.people else None,
            "lean": lean,
            "band": band,
            "correlation": correlation.model_dump() if correlation else None,
        }


def _rank(value: float, quantiles: Sequence[float]) -> int:
    """From 1 to 99. Questionnaire scores tie often, and a tie stands at the middle of its ranks."""
    levels, groups = np.unique(quantiles, return_inverse=True)
    middles = np.bincount(groups, PERCENTS) / np.bincount(groups)
    return min(max(round(float(np.interp(value, levels, middles))), 1), 99)
