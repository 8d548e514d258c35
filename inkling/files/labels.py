"""Label cells as numbers."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..core.demographics import MISSING
from ..core.errors import InputError
from ..core.traits import Floats
from .columns import NEUROTICISM
from .records import Record

_WORDS = {"y": 1.0, "yes": 1.0, "true": 1.0, "n": 0.0, "no": 0.0, "false": 0.0}


@dataclass(frozen=True)
class Labels:
    """One trait's label for each record, NaN where it is missing."""

    values: Floats
    binary: bool  # yes is 1 and no is 0


def read_labels(records: Sequence[Record], scales: dict[str, tuple[float, float]]) -> dict[str, Labels]:
    """The labels of the traits in `scales`. Neuroticism is turned round into stability."""
    labels = {}
    for trait, (low, high) in scales.items():
        reverse = trait == "stability" and trait not in records[0].labels
        column = NEUROTICISM if reverse else trait
        values = np.array([_value(record, column) for record in records])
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


def _value(record: Record, column: str) -> float:
    cell = record.labels.get(column, "").lower()
    if cell in MISSING or record.error:
        return math.nan
    try:
        return _WORDS[cell] if cell in _WORDS else float(cell.replace(",", "."))
    except ValueError:
        raise InputError("invalid_label", f"{record.place}: {column} is neither a number nor yes or no.") from None
