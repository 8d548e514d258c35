"""How sure a score is, from what the recipe did on authors that it was not trained on."""

import math
from collections.abc import Mapping, Sequence
from functools import cached_property, lru_cache
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
from pydantic import BaseModel, Field

from . import wording
from .results import Band, MeasuredR, TraitScore
from .traits import Floats, Scale
from .usage import Usage

PERCENTS = np.linspace(0, 100, 41)  # where a distribution's quantiles are stored
_ONE_DEVIATION = 100 * NormalDist().cdf(1)
_MARGIN = 0.3

Quantiles = tuple[float, ...]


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
    usage: Usage

    def nearest(self, situation: Situation) -> list[Case]:
        corpus, prompted, words = situation
        return sorted(
            self.cases, key=lambda c: (c.prompted != prompted, c.corpus != corpus, abs(math.log(c.words / words)))
        )

    def range_without_text(self, trait: str) -> tuple[float, float]:
        """The middle 80% of real scores, or NaN where there were none."""
        low, high = np.interp([10, 90], PERCENTS, self.people[trait]) if trait in self.people else (np.nan, np.nan)
        return float(low), float(high)

    @cached_property
    def _ends(self) -> dict[str, tuple[float, float]]:
        every = {trait: [q for case in self.cases for q in case.traits[trait].scores] for trait in self.cases[0].traits}
        return {trait: (min(scores), max(scores)) for trait, scores in every.items()}

    def has_seen(self, scores: Mapping[str, float]) -> bool:
        """Whether each is near the out-of-fold scores. The margin is for training texts, whose scores are bolder."""
        for trait, score in scores.items():
            low, high = self._ends[trait]
            if max(low - score, score - high) > _MARGIN * (high - low):
                return False
        return True

    def describe(
        self,
        scores: Mapping[str, float],
        scales: Mapping[str, Scale],
        situation: Situation,
        familiar: bool = True,
        every_field: bool = True,
    ) -> dict[str, TraitScore]:
        nearest = self.nearest(situation)
        # An r is only ever quoted from the same kind of writing, and for some demographics it is that for none.
        tested = self.nearest(situation._replace(prompted=situation.prompted and every_field))
        case = next((each for each in tested if familiar and each.corpus == situation.corpus), None)

        described: dict[str, TraitScore] = {}
        for trait, score in scores.items():
            lean, measured = _rank(score, nearest[0].traits[trait].scores), _measured(case, trait)
            low, high = score_range(nearest, trait, scales[trait], score) or (None, None)
            band = _band(lean) if measured and measured["r"] > 0 else None
            described[trait] = {
                "score": round(score, 3),
                "low": low,
                "high": high,
                "percentile": _rank(score, self.people[trait]) if trait in self.people else None,
                "lean": lean,
                "band": band,
                "correlation": measured,
                "meaning": wording.meaning(trait, band, measured, situation.prompted),
                "reliability": wording.reliability(measured, situation.words, situation.prompted),
            }
        return described


def score_range(nearest: Sequence[Case], trait: str, scale: Scale, score: float) -> tuple[float, float] | None:
    """Where 80% of such writers' real scores fall."""
    for case in nearest:
        if misses := case.traits[trait].misses:
            low, high = score + min(misses[0], 0), score + max(misses[1], 0)
            return round(max(low, scale.low), 2), round(min(high, scale.high), 2)
    return None


def _measured(case: Case | None, trait: str) -> MeasuredR | None:
    if case is None or (own := case.traits[trait].correlation) is None:
        return None
    return {"r": own.r, "low": own.low, "high": own.high, "words": case.words, "demographics": case.prompted}


def _band(lean: int) -> Band:
    return "high" if lean > _ONE_DEVIATION else "low" if lean < 100 - _ONE_DEVIATION else "middle"


def _rank(value: float, quantiles: Quantiles) -> int:
    """From 1 to 99."""
    return min(max(round(float(np.interp(value, *_ranks(quantiles)))), 1), 99)


@lru_cache(maxsize=1024)
def _ranks(quantiles: Quantiles) -> tuple[Floats, Floats]:
    """Questionnaire scores tie often, and a tie stands at the middle of its ranks."""
    levels, groups = np.unique(quantiles, return_inverse=True)
    return levels, np.bincount(groups, PERCENTS) / np.bincount(groups)
