"""Grows a pruned C4.5 decision tree that classifies authors into a trait's bands: low, middle and high."""

from typing import Any

import numpy as np
from c50py import C5Classifier
from numpy.typing import NDArray

from ..core.traits import Floats
from . import fitted
from .method import Arrays

_MIN_LEAF_SHARE = 0.02  # of the authors
_LOW, _MIDDLE, _HIGH = range(3)


def _bands_of(targets: Floats, binary: bool) -> NDArray[Any]:
    """Return each author's band: [authors]. No is low and yes is high; a scale is cut one deviation from its mean."""
    if binary:
        return np.where(targets > targets.min(), _HIGH, _LOW)
    return np.digitize(targets, [targets.mean() - targets.std(), targets.mean() + targets.std()])


def grow(features: Floats, targets: Floats, binary: bool, extremes: bool) -> Arrays:
    """Fit a tree to `features` [authors, features] and `targets` [authors], in the form that `fitted` describes.

    With `extremes`, the splits are chosen without the middle band. A leaf's value is still the mean of all of its
    authors, so that it is an expected score.
    """
    bands = _bands_of(targets, binary)
    used = np.ones(len(bands), bool)
    if extremes and _LOW in bands and _HIGH in bands:
        used = bands != _MIDDLE
    # With one trial, this is C4.5: splits by gain ratio, and pessimistic pruning at 25% confidence.
    learner = C5Classifier(min_samples_leaf=max(round(_MIN_LEAF_SHARE * used.sum()), 2), infer_categorical=False)
    nodes, children = _breadth_first(learner.fit(features[used], bands[used]).tree_)
    tree: Arrays = {
        "roots": np.zeros(1, int),
        "feature": np.array([-1 if node.is_leaf else node.feature_index for node in nodes]),
        "threshold": np.array([0 if node.is_leaf else node.threshold for node in nodes], float),
        "children": np.array(children),
        "bands": np.zeros((len(nodes), 3), int),  # [nodes, bands]: how many authors of each band reach each node
        "offset": np.zeros(()),
    }
    leaves = fitted.leaves(tree, features)[:, 0]  # [authors]
    np.add.at(tree["bands"], (leaves[used], bands[used]), 1)
    for index in reversed(range(len(nodes))):  # children before their parents
        if not nodes[index].is_leaf:
            tree["bands"][index] = tree["bands"][list(children[index])].sum(axis=0)
    target_sums = np.bincount(leaves, weights=targets, minlength=len(nodes))
    author_counts = np.bincount(leaves, minlength=len(nodes))
    return tree | {"value": target_sums / author_counts.clip(1), "size": tree["bands"].sum(axis=1)}


def _breadth_first(root: Any) -> tuple[list[Any], list[tuple[int, int]]]:
    """Return the nodes, and the indices of each one's two children. A leaf has (0, 0)."""
    nodes = [root]
    children = []
    for node in nodes:  # the list is its own queue
        if node.is_leaf:
            children.append((0, 0))
        else:
            children.append((len(nodes), len(nodes) + 1))
            nodes += [node.children["left"], node.children["right"]]
    return nodes, children
