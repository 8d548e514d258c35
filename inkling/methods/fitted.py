"""Keeps fitted models as plain arrays, which need no pickle and outlive the library that fitted them.

One trait's model is a scalar `offset` plus either `weight` [features] times the features, or the sum of some trees'
leaves. The nodes of all its trees share these arrays:

    roots      [trees]     the node at which each tree begins
    feature    [nodes]     the feature that a node tests, or -1 for a leaf
    threshold  [nodes]
    children   [nodes, 2]  where to go at or below the threshold, and above it
    value      [nodes]     what a leaf adds to the prediction
    size       [nodes]     how many training authors reach the node
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..core.traits import Floats
from .method import Arrays

_MAX_DEVIATIONS = 4


def fit_scaling(features: Floats) -> Arrays:
    """Return the mean and standard deviation of `features` [samples, features], ignoring NaN.

    A constant feature gets an infinite spread, so that it always standardises to zero.
    """
    known = np.ma.masked_invalid(features)
    spread = known.std(axis=0).filled(0)
    return {"centre": known.mean(axis=0).filled(0), "spread": np.where(spread > 1e-6, spread, np.inf)}


def standardise(scaling: Arrays, features: Floats) -> Floats:
    """Return z-scores: [samples, features]. A missing value counts as the mean, and outliers are clipped."""
    z_scores = np.nan_to_num((features - scaling["centre"]) / scaling["spread"])
    return np.asarray(z_scores.clip(-_MAX_DEVIATIONS, _MAX_DEVIATIONS), np.float32)


def pack(models: list[Arrays]) -> Arrays:
    """Put several models into one mapping, with keys such as "0.weight" and "1.weight"."""
    return {f"{index}.{name}": array for index, model in enumerate(models) for name, array in model.items()}


def unpack(weights: Arrays) -> list[Arrays]:
    """Undo `pack`. Keys with no dot, which are those of the scaling, are left out."""
    models: dict[int, Arrays] = {}
    for key, array in weights.items():
        index, dot, name = key.partition(".")
        if dot:
            models.setdefault(int(index), {})[name] = array
    return [models[index] for index in sorted(models)]


def leaves(trees: Arrays, features: Floats) -> NDArray[Any]:
    """Return the leaf that each sample reaches in each tree: [samples, trees]."""
    nodes = np.tile(trees["roots"], (len(features), 1))  # [samples, trees]
    rows = np.arange(len(features))[:, None]  # [samples, 1]
    for _ in range(len(trees["feature"])):  # no path is longer than the number of nodes
        is_split = trees["feature"][nodes] >= 0
        if not is_split.any():
            break
        is_above = features[rows, trees["feature"][nodes]] > trees["threshold"][nodes]
        nodes = np.where(is_split, trees["children"][nodes, is_above.astype(int)], nodes)
    return nodes


def predict(model: Arrays, features: Floats) -> Floats:
    """Return one trait's predictions [samples] from standardised `features` [samples, features]."""
    if "weight" in model:
        return np.asarray(features @ model["weight"] + model["offset"])
    return np.asarray(model["value"][leaves(model, features)].sum(axis=1) + model["offset"])


def importance(model: Arrays, feature_count: int) -> Floats:
    """Return the size of each feature's weight or, for trees, how many authors its splits decide on: [features]."""
    if "weight" in model:
        return np.abs(model["weight"])
    is_split = model["feature"] >= 0
    return np.bincount(model["feature"][is_split], model["size"][is_split], minlength=feature_count).astype(float)
