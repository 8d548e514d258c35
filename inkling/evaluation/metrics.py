"""Scores against labels."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..core.traits import Floats
from ..files import wassa
from ..files.labels import Labels
from ..scoring.calibration import Correlation
from .stored import Figures, TraitFigures

_RESAMPLES = 1000


@dataclass(frozen=True)
class Scored:
    """One trait's predictions for each row."""

    scores: Floats
    mean: Floats  # what a model that knows nothing would say
    ranges: Floats  # [rows, 2], NaN where there is none
    blind_ranges: Floats  # the same, from a model that knows nothing
    equated: Floats | None = None  # the labels on the scores' scale, if they come on another


def resampled_sums(terms: Sequence[NDArray[Any]], authors: Sequence[Hashable]) -> Floats:
    """[terms, 1 + resamples]: each term's sum over all rows, then over each resample of their authors."""
    places = {author: place for place, author in enumerate(dict.fromkeys(authors))}
    owner = [places[author] for author in authors]
    sums, random = np.array([np.bincount(owner, term) for term in terms]), np.random.default_rng(0)
    drawn = (np.bincount(random.integers(len(places), size=len(places)), None, len(places)) for _ in range(_RESAMPLES))
    return np.array([sums.sum(axis=1), *(sums @ each for each in drawn)]).T


def correlations(scores: Floats, labels: Floats, authors: Sequence[Hashable]) -> Floats:
    """Pearson's r of all rows, then of each resample of the authors. It is 0 where a side is constant."""
    known = ~np.isnan(labels)
    x, y = (np.where(known, each - each[known][0], 0) for each in (scores, labels))  # a constant becomes exactly 0
    n, sx, sy, sxx, syy, sxy = resampled_sums([known, x, y, x * x, y * y, x * y], authors)
    spread = np.sqrt((n * sxx - sx**2).clip(0) * (n * syy - sy**2).clip(0))
    r: Floats = np.divide(n * sxy - sx * sy, spread, out=np.zeros_like(spread), where=spread > 0)
    return r.clip(-1, 1)


def with_interval(resampled: Floats) -> Correlation:
    low, high = np.percentile(resampled[1:], [2.5, 97.5])
    return Correlation(r=round(resampled[0], 4), low=round(low, 4), high=round(high, 4))


def measure(scored: Mapping[str, Scored], labels: Mapping[str, Labels], authors: Sequence[Hashable]) -> Figures:
    # For one model, taking its mean away changes no r. Across folds it removes a bias: a fold of high labels
    # is scored by the model with the lowest mean, so a model that knew nothing would get an r below zero.
    resampled = {t: correlations(scored[t].scores - scored[t].mean, each.values, authors) for t, each in labels.items()}
    return Figures(
        rows=len(authors),
        authors=len(set(authors)),
        traits={
            trait: TraitFigures(correlation=with_interval(resampled[trait]), **_errors(scored[trait], each))
            for trait, each in labels.items()
        },
        # The shared task rounds each r before it takes their mean.
        tracks={
            track: with_interval(np.mean([resampled[trait].round(4) for trait in traits], axis=0))
            for track, traits in wassa.tracks_of(labels).items()
        },
    )


def _errors(scored: Scored, labels: Labels) -> dict[str, float]:
    known = ~np.isnan(labels.values)
    truth, scores, mean = labels.values[known], scored.scores[known], scored.mean[known]
    if labels.binary:
        yes = scores > mean
        found = {"accuracy": np.mean(yes == truth), "f1": 2 * (yes * truth).sum() / max(yes.sum() + truth.sum(), 1)}
    else:
        truth = truth if scored.equated is None else scored.equated[known]
        found = {
            "mae": np.abs(scores - truth).mean(),
            "mae_of_mean": np.abs(mean - truth).mean(),
            "rmse": np.sqrt(np.square(scores - truth).mean()),
            "rmse_of_mean": np.sqrt(np.square(mean - truth).mean()),
        }
        for prefix, ranges in {"": scored.ranges, "blind_": scored.blind_ranges}.items():
            low, high = ranges[known].T
            if (ranged := ~np.isnan(low)).any():
                found[f"{prefix}coverage"] = ((low <= truth) & (truth <= high))[ranged].mean()
                found[f"{prefix}width"] = (high - low)[ranged].mean()
    return {name: round(float(value), 4) for name, value in found.items()}
