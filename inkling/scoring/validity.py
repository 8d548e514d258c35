"""Which r a result may quote: one that grows smoothly with length, from the same kind of writing or from all kinds."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np

from ..core.results import MeasuredR
from ..core.traits import Floats
from .calibration import Calibration, Case, Situation

_HALF_WORDS = 200  # the length at which a text explains half of the variance that an endless one would


def _growth(words: float) -> float:
    """From 0 to 1, as in the Spearman-Brown formula for a test that is made longer."""
    return math.sqrt(words / (words + _HALF_WORDS))


@dataclass(frozen=True)
class Curve:
    """One trait's r against the length of the text, fitted to a corpus's cases."""

    without_text: float  # what demographics give by themselves
    from_text: float
    margin: float  # half the width of the 95% interval
    shortest: int
    longest: int  # beyond this, too few authors were measured to go on

    def words(self, words: int) -> int:
        return min(max(words, self.shortest), self.longest)

    def r(self, words: int) -> float:
        return self.without_text + self.from_text * _growth(min(words, self.longest))


def fit_curve(cases: Sequence[Case], trait: str) -> Curve | None:
    """Each case counts by its authors, so the few who wrote the most cannot set the r of every long text."""
    measured = [(case, correlation) for case in cases if (correlation := case.traits[trait].correlation)]
    if not measured:
        return None
    authors = np.array([case.authors for case, _ in measured])
    growth = np.array([_growth(case.words) for case, _ in measured])
    r = np.array([correlation.r for _, correlation in measured])

    slope = float(authors @ (growth * r) / (authors @ growth**2))
    without_text, from_text = 0.0, slope
    if cases[0].prompted and len(measured) > 1 and slope > 0:
        without_text, from_text = _rising_line(growth, r, authors)

    full = [(case, correlation) for case, correlation in measured if case.authors >= authors.max() / 2]
    margin = fmean((correlation.high - correlation.low) / 2 for _, correlation in full)
    lengths = [case.words for case, _ in full]
    curve = Curve(without_text, from_text, margin, min(lengths), max(lengths))
    # A curve never claims more than the best of those cases did.
    best = max(correlation.r for _, correlation in full)
    if (top := curve.r(curve.longest)) > max(best, 0):
        return Curve(without_text * best / top, from_text * best / top, margin, curve.shortest, curve.longest)
    return curve


def _rising_line(x: Floats, y: Floats, weights: Floats) -> tuple[float, float]:
    """The intercept and the slope of weighted least squares, where neither may be negative."""
    mean_x, mean_y = float(np.average(x, weights=weights)), float(np.average(y, weights=weights))
    slope = float(np.average((x - mean_x) * y, weights=weights) / np.average((x - mean_x) ** 2, weights=weights))
    slope = min(max(slope, 0), mean_y / mean_x)
    return mean_y - slope * mean_x, slope


class Validity:
    def __init__(self, calibration: Calibration, writing: Sequence[str]) -> None:
        self._writing = writing
        self._curves = _curves(calibration.cases)
        self._left_out = _curves(calibration.left_out)

    def quoted(self, trait: str, situation: Situation) -> MeasuredR | None:
        """None, if the trait was not measured on this kind of writing."""
        corpus, prompted, words = situation
        if corpus >= len(self._writing):
            return self._across_kinds(trait, words)
        for given in (prompted, not prompted):
            if curve := self._curves.get((corpus, given, trait)):
                r = curve.r(words)
                return _measured(
                    r, r - curve.margin, r + curve.margin, curve.words(words), given, [self._writing[corpus]]
                )
        return None

    def elsewhere(self, trait: str) -> list[str]:
        """The kinds of writing on which the trait has a signal from the text alone."""
        return [
            writing
            for corpus, writing in enumerate(self._writing)
            if (curve := self._curves.get((corpus, False, trait))) and curve.r(curve.longest) > curve.margin
        ]

    def _across_kinds(self, trait: str, words: int) -> MeasuredR | None:
        """The mean over the corpora that were left out. The interval takes in each of them, and the mean's error."""
        curves = {corpus: curve for (corpus, _, name), curve in self._left_out.items() if name == trait}
        if len(curves) < 2:
            return None
        by_corpus = [curve.r(words) for curve in curves.values()]
        r, margin = fmean(by_corpus), math.hypot(*(curve.margin for curve in curves.values())) / len(curves)
        lengths = min(curve.shortest for curve in curves.values()), max(curve.longest for curve in curves.values())
        low, high = min(*by_corpus, r - margin), max(*by_corpus, r + margin)
        writing = [self._writing[corpus] for corpus in curves]
        return _measured(r, low, high, min(max(words, lengths[0]), lengths[1]), False, writing)


def _measured(r: float, low: float, high: float, words: int, demographics: bool, writing: list[str]) -> MeasuredR:
    return {
        "r": round(r, 4),
        "low": round(max(low, -1), 4),
        "high": round(min(high, 1), 4),
        "words": words,
        "demographics": demographics,
        "writing": writing,
    }


def _curves(cases: Sequence[Case]) -> dict[tuple[int, bool, str], Curve]:
    """By corpus, whether there were demographics, and trait."""
    groups: dict[tuple[int, bool], list[Case]] = defaultdict(list)
    for case in cases:
        groups[case.corpus, case.prompted].append(case)
    return {
        (corpus, prompted, trait): curve
        for (corpus, prompted), group in groups.items()
        for trait in group[0].traits
        if (curve := fit_curve(group, trait))
    }
