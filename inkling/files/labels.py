"""Parses the cells of label columns into numbers."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..core.demographics import MISSING
from ..core.errors import InputError
from ..core.traits import Floats
from .columns import NEUROTICISM
from .records import Record

_YES_NO = {"y": 1.0, "yes": 1.0, "true": 1.0, "n": 0.0, "no": 0.0, "false": 0.0}


@dataclass(frozen=True)
class Labels:
    """Holds one trait's label for each record."""

    values: Floats  # [records], NaN where the label is missing
    binary: bool  # yes is 1 and no is 0


def read_labels(records: Sequence[Record], scales: dict[str, tuple[float, float]]) -> dict[str, Labels]:
    """Return the labels of each trait in `scales` that has any. Neuroticism is reverse-scored into stability."""
    labels = {}
    for trait, (low, high) in scales.items():
        reverse = trait == "stability" and trait not in records[0].labels
        column = NEUROTICISM if reverse else trait
        values = np.array([_parse_label(record, column) for record in records])
        if np.isnan(values).all():
            continue
        binary = set(values[~np.isnan(values)]) <= {0, 1}
        if binary:
            low, high = 0, 1
        for record, value in zip(records, values, strict=True):
            if value < low or value > high:
                raise InputError(
                    "label_out_of_range",
                    f"{record.place}: {column} is {value:g}, outside the scale {low:g} to {high:g}. "
                    "To train on another scale, give it under [scales] in the recipe.",
                )
        labels[trait] = Labels(low + high - values if reverse else values, binary)
    return labels


def _parse_label(record: Record, column: str) -> float:
    cell = record.labels.get(column, "").lower()
    if cell in MISSING or record.error:
        return math.nan
    if cell in _YES_NO:
        return _YES_NO[cell]
    try:
        return float(cell.replace(",", "."))
    except ValueError:
        raise InputError("invalid_label", f"{record.place}: {column} is neither a number nor yes or no.") from None
