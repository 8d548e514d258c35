"""How many scores fall where, for a batch's page and for the dashboard."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

_BINS = 40


def histograms(scores: Sequence[Mapping[str, Any]], scales: Mapping[str, Mapping[str, float]]) -> dict[str, Any]:
    """By trait, counts in equal bins over its whole scale."""
    found = {}
    for trait, scale in scales.items():
        if values := [each[trait]["score"] for each in scores if trait in each]:
            found[trait] = {
                "low": scale["low"],
                "high": scale["high"],
                "mean": round(float(np.mean(values)), 3),
                "deviation": round(float(np.std(values)), 3),
                "counts": np.histogram(values, _BINS, (scale["low"], scale["high"]))[0].tolist(),
            }
    return found
