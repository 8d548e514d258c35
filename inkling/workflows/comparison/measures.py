"""The field's metrics. Each is an array: for all rows, and then for each resample of the authors.

Every method gets the same resamples, so a difference between two is paired.
"""

from collections.abc import Hashable, Sequence
from typing import Literal

import numpy as np

from ...core.traits import Floats
from ...evaluation.metrics import correlations, resampled_sums

Classes = Literal["halves", "bands", "extremes"]
Measures = dict[str, Floats]

NAMES = {
    "accuracy": "accuracy",
    "precision": "precision",
    "recall": "recall",
    "f1": "F1",
    "mae": "MAE",
    "rmse": "RMSE",
    "r2": "R²",
    "pearson": "r",
}


def _ratio(part: Floats, whole: Floats, otherwise: float = 0) -> Floats:
    return np.asarray(np.divide(part, whole, out=np.full(np.shape(part), float(otherwise)), where=whole > 1e-12))


def of_scores(predicted: Floats, blind: Floats, labels: Floats, authors: Sequence[Hashable]) -> Measures:
    errors, centred = predicted - labels, labels - labels.mean()
    n, absolute, squared, total, squares = resampled_sums(
        [labels**0, abs(errors), errors**2, centred, centred**2], authors
    )
    return {
        "mae": absolute / n,
        "rmse": np.sqrt(squared / n),
        "r2": 1 - _ratio(squared, squares - total**2 / n, otherwise=1),
        "pearson": correlations(predicted - blind, labels, authors),
    }


def of_classes(said: Floats, truth: Floats, count: int, authors: Sequence[Hashable]) -> Measures:
    """Rows whose truth is no class are left out. Of two classes the second is measured; of more, their mean."""
    cells = [(truth == real) & (said == own) for real in range(count) for own in range(count)]
    confusion = resampled_sums(cells, authors).reshape(count, count, -1)  # [truth, said, resamples]
    right, real, claimed = confusion.diagonal().T, confusion.sum(axis=1), confusion.sum(axis=0)
    each = {"precision": _ratio(right, claimed), "recall": _ratio(right, real), "f1": _ratio(2 * right, real + claimed)}
    return {
        "accuracy": _ratio(right.sum(axis=0), real.sum(axis=0)),
        **{name: own[1] if count == 2 else own.mean(axis=0) for name, own in each.items()},
    }


def cut(
    predicted: Floats, labels: Floats, mean: Floats, deviation: Floats, classes: Classes
) -> tuple[Floats, Floats, int]:
    """Scores on a scale as classes, by the training authors' mean and standard deviation."""

    def bands(scores: Floats) -> Floats:
        return np.asarray(1.0 - (scores < mean - deviation) + (scores >= mean + deviation))

    if classes == "bands":
        return bands(predicted), bands(labels), 3
    return (predicted > mean) * 1.0, bands(labels) / 2 if classes == "extremes" else (labels > mean) * 1.0, 2
