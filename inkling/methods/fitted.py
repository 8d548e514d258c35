"""Fitted models as plain arrays, which need no pickle and outlive the library that fitted them.

One trait's model is `offset` plus either `weight` times the features, or the sum of some trees' leaves.
The trees' nodes are `feature` (-1 for a leaf), `threshold`, `children`, `value` and `size`, and they begin at `roots`.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..core.traits import Floats
from .method import Arrays

_FURTHEST = 4  # standard deviations


def scaling_of(features: Floats) -> Arrays:
    known = np.ma.masked_invalid(features)
    spread = known.std(axis=0).filled(0)
    return {"centre": known.mean(axis=0).filled(0), "spread": np.where(spread > 1e-6, spread, np.inf)}


def scaled(scaling: Arrays, features: Floats) -> Floats:
    """What is not known counts as the mean, and no freak value carries a score away."""
    standard = np.nan_to_num((features - scaling["centre"]) / scaling["spread"])
    return np.asarray(standard.clip(-_FURTHEST, _FURTHEST), np.float32)


def joined(models: list[Arrays]) -> Arrays:
    return {f"{place}.{name}": array for place, own in enumerate(models) for name, array in own.items()}


def parted(weights: Arrays) -> list[Arrays]:
    models: dict[int, Arrays] = {}
    for key, array in weights.items():
        if "." in key:
            models.setdefault(int(key.partition(".")[0]), {})[key.partition(".")[2]] = array
    return [models[place] for place in sorted(models)]


def leaves(trees: Arrays, features: Floats) -> NDArray[Any]:
    """[samples, trees]"""
    nodes, rows = np.tile(trees["roots"], (len(features), 1)), np.arange(len(features))[:, None]
    for _ in trees["feature"]:  # no path is longer
        if not (inner := trees["feature"][nodes] >= 0).any():
            break
        above = features[rows, trees["feature"][nodes]] > trees["threshold"][nodes]
        nodes = np.where(inner, trees["children"][nodes, above.astype(int)], nodes)
    return nodes


def predict(model: Arrays, features: Floats) -> Floats:
    raw = features @ model["weight"] if "weight" in model else model["value"][leaves(model, features)].sum(axis=1)
    return np.asarray(raw + model["offset"])


def importance(model: Arrays, count: int) -> Floats:
    """Of each feature: its weight, or how many authors its splits decide on."""
    if "weight" in model:
        return np.abs(model["weight"])
    inner = model["feature"] >= 0
    return np.bincount(model["feature"][inner], model["size"][inner], count).astype(float)
