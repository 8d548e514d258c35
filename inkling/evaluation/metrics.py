"""Measures predictions against labels, for `train`, `evaluate` and `compare` alike.

Intervals come from a cluster bootstrap: authors are resampled, each with all of their rows. So a metric is an array
[1 + resamples], with its value for all rows and then for each resample. The same authors always get the same
resamples, so the difference between two methods is a paired bootstrap.
"""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from ..core.traits import Floats
from ..files import wassa
from ..files.labels import Labels
from ..scoring.calibration import Correlation
from .stored import Figures, TraitFigures

Classes = Literal["halves", "bands", "extremes"]  # the ways to cut a scale into classes
Metrics = dict[str, Floats]  # each metric's key, and its values [1 + resamples]

METRIC_NAMES = {
    "accuracy": "accuracy",
    "precision": "precision",
    "recall": "recall",
    "f1": "F1",
    "mae": "MAE",
    "rmse": "RMSE",
    "r2": "R²",
    "pearson": "r",
}
EVEN_CHANCE = 0.5

_RESAMPLES = 1000


@dataclass(frozen=True)
class Scored:
    """Holds one trait's predictions, beside those of a baseline that reads no text."""

    scores: Floats  # [rows]
    mean: Floats  # [rows], the training mean, which is the baseline's score
    ranges: Floats  # [rows, 2], NaN where there is none
    blind_ranges: Floats  # [rows, 2], the baseline's
    equated: Floats | None = None  # [rows], the labels on the scores' scale, if they come on another


def _sums(terms: Sequence[NDArray[Any]], authors: Sequence[Hashable] | None) -> Floats:
    """Sum each term [rows] over all rows, and then over each resample of their authors: [terms, 1 + resamples].

    Every metric is a function of such sums, so a resample costs one matrix product. With no `authors`, nothing is
    resampled.
    """
    if authors is None:
        return np.array([[term.sum()] for term in terms], float)
    author_indices = {author: index for index, author in enumerate(dict.fromkeys(authors))}
    author_count = len(author_indices)
    row_authors = [author_indices[author] for author in authors]
    by_author = np.array([np.bincount(row_authors, weights=term) for term in terms])  # [terms, authors]
    random = np.random.default_rng(0)
    sums = [by_author.sum(axis=1)]
    for _ in range(_RESAMPLES):
        times_drawn = np.bincount(random.integers(author_count, size=author_count), minlength=author_count)
        sums.append(by_author @ times_drawn)
    return np.array(sums).T


def _ratio(part: Floats, whole: Floats, otherwise: float = 0) -> Floats:
    """Divide, and give `otherwise` where the whole is zero."""
    return np.asarray(np.divide(part, whole, out=np.full(np.shape(part), float(otherwise)), where=whole > 1e-12))


def correlations(scores: Floats, labels: Floats, authors: Sequence[Hashable]) -> Floats:
    """Return Pearson's r over the rows that have a label: [1 + resamples]. It is 0 where a side is constant."""
    known = ~np.isnan(labels)
    # Subtracting the first value makes a constant exactly 0, which subtracting the mean might not.
    x = np.where(known, scores - scores[known][0], 0)
    y = np.where(known, labels - labels[known][0], 0)
    n, sum_x, sum_y, sum_xx, sum_yy, sum_xy = _sums([known, x, y, x * x, y * y, x * y], authors)
    spread = np.sqrt((n * sum_xx - sum_x**2).clip(0) * (n * sum_yy - sum_y**2).clip(0))
    r: Floats = np.divide(n * sum_xy - sum_x * sum_y, spread, out=np.zeros_like(spread), where=spread > 0)
    return r.clip(-1, 1)


def centred_correlations(scores: Floats, training_means: Floats, labels: Floats, authors: Sequence[Hashable]) -> Floats:
    """Return the `correlations` of the scores, each less the training mean of the model that gave it.

    For one model, that changes no r. Across folds it removes a bias: a fold of high labels is scored by the model
    with the lowest mean, so a model that knew nothing would get an r below zero.
    """
    return correlations(scores - training_means, labels, authors)


def error_metrics(scores: Floats, labels: Floats, authors: Sequence[Hashable] | None = None) -> Metrics:
    """Return MAE, RMSE and R² for `scores` and `labels` [rows]. They are resampled only if `authors` are given."""
    errors = scores - labels
    centred = labels - labels.mean()
    terms = [np.ones(len(labels)), np.abs(errors), errors**2, centred, centred**2]
    n, absolute_error, squared_error, label_sum, label_squares = _sums(terms, authors)
    return {
        "mae": absolute_error / n,
        "rmse": np.sqrt(squared_error / n),
        "r2": 1 - _ratio(squared_error, label_squares - label_sum**2 / n, otherwise=1),
    }


def class_metrics(
    predicted: Floats, truth: Floats, class_count: int, authors: Sequence[Hashable] | None = None
) -> Metrics:
    """Return accuracy, precision, recall and F1 for classes [rows]. They are resampled only if `authors` are given.

    Classes are numbered from 0, and rows whose truth is no class are left out. Of two classes the second, yes, is
    measured; of more, the macro average is taken.
    """
    classes = range(class_count)
    cells = [(truth == row) & (predicted == column) for row in classes for column in classes]
    confusion = _sums(cells, authors).reshape(class_count, class_count, -1)  # [truth, predicted, 1 + resamples]
    correct = confusion.diagonal().T  # [classes, 1 + resamples], as are the next two
    true_counts = confusion.sum(axis=1)
    predicted_counts = confusion.sum(axis=0)
    by_class = {
        "precision": _ratio(correct, predicted_counts),
        "recall": _ratio(correct, true_counts),
        "f1": _ratio(2 * correct, true_counts + predicted_counts),
    }
    metrics = {"accuracy": _ratio(correct.sum(axis=0), true_counts.sum(axis=0))}
    for name, values in by_class.items():
        metrics[name] = values[1] if class_count == 2 else values.mean(axis=0)
    return metrics


def yes_or_no(values: Floats, threshold: Floats | float) -> Floats:
    """Return 1 for yes where a value is above the threshold, and 0 for no: [rows].

    A score's threshold is the training mean, and that of a chance of yes is `EVEN_CHANCE`. The two give the same
    answers only if half of the training authors said yes: otherwise the second leans towards the majority.
    """
    return (values > threshold).astype(float)


def cut_into_classes(
    scores: Floats, labels: Floats, mean: Floats, deviation: Floats, classes: Classes
) -> tuple[Floats, Floats, int]:
    """Return the classes of the scores and of the labels, each [rows], and the number of classes.

    The cuts are set by the training authors' `mean` and standard `deviation`, each [rows].
    """

    def bands(values: Floats) -> Floats:
        """Return 0 for low, 1 for middle and 2 for high."""
        return np.asarray(1.0 - (values < mean - deviation) + (values >= mean + deviation))

    if classes == "bands":
        return bands(scores), bands(labels), 3
    if classes == "extremes":
        return yes_or_no(scores, mean), bands(labels) / 2, 2  # the middle band becomes 0.5, which is no class
    return yes_or_no(scores, mean), yes_or_no(labels, mean), 2


def _percentile_interval(resampled: Floats) -> Floats:
    return np.asarray(np.percentile(resampled[1:], [2.5, 97.5]))


def interval(resampled: Floats) -> list[float]:
    """Return the two ends of a metric's 95% percentile interval."""
    return [round(float(end), 4) for end in _percentile_interval(resampled)]


def with_interval(resampled: Floats) -> Correlation:
    """Return an r with its 95% percentile interval, as a bundle stores it."""
    low, high = _percentile_interval(resampled)
    return Correlation(r=round(resampled[0], 4), low=round(low, 4), high=round(high, 4))


def measure(scored: Mapping[str, Scored], labels: Mapping[str, Labels], authors: Sequence[Hashable]) -> Figures:
    """Return the figures that `train` stores and `evaluate` prints. `authors` names the author of each row."""
    resampled_r = {}
    traits = {}
    for trait, trait_labels in labels.items():
        resampled_r[trait] = centred_correlations(
            scored[trait].scores, scored[trait].mean, trait_labels.values, authors
        )
        if trait_labels.binary:
            figures = _yes_no_figures(scored[trait], trait_labels.values)
        else:
            figures = _scale_figures(scored[trait], trait_labels.values)
        rounded = {name: round(float(value), 4) for name, value in figures.items()}
        traits[trait] = TraitFigures(correlation=with_interval(resampled_r[trait]), **rounded)
    # The shared task rounds each r before it takes their mean.
    tracks = {
        track: with_interval(np.mean([resampled_r[trait].round(4) for trait in track_traits], axis=0))
        for track, track_traits in wassa.tracks_of(labels).items()
    }
    return Figures(rows=len(authors), authors=len(set(authors)), traits=traits, tracks=tracks)


def _yes_no_figures(scored: Scored, labels: Floats) -> dict[str, float]:
    known = ~np.isnan(labels)
    metrics = class_metrics(yes_or_no(scored.scores, scored.mean)[known], labels[known], class_count=2)
    return {"accuracy": metrics["accuracy"][0], "f1": metrics["f1"][0]}


def _scale_figures(scored: Scored, labels: Floats) -> dict[str, float]:
    known = ~np.isnan(labels)
    truth = labels[known] if scored.equated is None else scored.equated[known]
    errors = error_metrics(scored.scores[known], truth)
    baseline_errors = error_metrics(scored.mean[known], truth)
    figures = {
        "mae": errors["mae"][0],
        "mae_of_mean": baseline_errors["mae"][0],
        "rmse": errors["rmse"][0],
        "rmse_of_mean": baseline_errors["rmse"][0],
    }
    for prefix, ranges in (("", scored.ranges), ("blind_", scored.blind_ranges)):
        low, high = ranges[known].T
        has_range = ~np.isnan(low)
        if has_range.any():
            figures[f"{prefix}coverage"] = ((low <= truth) & (truth <= high))[has_range].mean()
            figures[f"{prefix}width"] = (high - low)[has_range].mean()
    return figures
