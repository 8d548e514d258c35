"""A batch's page and the dashboard both show histograms of scores."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

_BINS = 40


def histograms(scores: Sequence[Mapping[str, Any]], scales: Mapping[str, Mapping[str, float]]) -> dict[str, Any]:
    """Count each trait's scores in equal bins over its whole scale."""
    by_trait = {}
    for trait, scale in scales.items():
        if values := [text_scores[trait]["score"] for text_scores in scores if trait in text_scores]:
            by_trait[trait] = {
                "low": scale["low"],
                "high": scale["high"],
                "mean": round(float(np.mean(values)), 3),
                "deviation": round(float(np.std(values)), 3),
                "counts": np.histogram(values, _BINS, (scale["low"], scale["high"]))[0].tolist(),
            }
    return by_trait
