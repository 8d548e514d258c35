"""A pruned C4.5 tree on a trait's bands."""

from typing import Any

import numpy as np
from c50py import C5Classifier

from ..core.traits import Floats
from . import fitted
from .method import Arrays

_LEAF_SHARE = 0.02  # of the authors, at least


def bands_of(wanted: Floats, binary: bool) -> Any:
    """0 is low or no, 1 middle, and 2 high or yes."""
    if binary:
        return 2 * (wanted > wanted.min())
    return np.digitize(wanted, [wanted.mean() - wanted.std(), wanted.mean() + wanted.std()])


def grow(features: Floats, wanted: Floats, binary: bool, extremes: bool) -> Arrays:
    """A leaf's value is the mean of its authors, the middle band's too, so that it is an expected score."""
    bands = bands_of(wanted, binary)
    used = (bands != 1) if extremes and len(set(bands) - {1}) == 2 else np.ones(len(bands), bool)
    # With one trial, this is C4.5: splits by gain ratio, and pessimistic pruning at 25% confidence.
    learner = C5Classifier(min_samples_leaf=max(round(_LEAF_SHARE * used.sum()), 2), infer_categorical=False)
    nodes = [learner.fit(features[used], bands[used]).tree_]
    children = []
    for node in nodes:  # which grows meanwhile
        children.append((0, 0) if node.is_leaf else (len(nodes), len(nodes) + 1))
        nodes += [] if node.is_leaf else [node.children["left"], node.children["right"]]
    tree: Arrays = {
        "roots": np.zeros(1, int),
        "feature": np.array([-1 if node.is_leaf else node.feature_index for node in nodes]),
        "threshold": np.array([0 if node.is_leaf else node.threshold for node in nodes], float),
        "children": np.array(children),
        "bands": np.zeros((len(nodes), 3), int),
        "offset": np.zeros(()),
    }
    leaf = fitted.leaves(tree, features)[:, 0]
    np.add.at(tree["bands"], (leaf[used], bands[used]), 1)
    for place in reversed(range(len(nodes))):
        if not nodes[place].is_leaf:
            tree["bands"][place] = tree["bands"][list(children[place])].sum(axis=0)
    value = np.bincount(leaf, wanted, len(nodes)) / np.bincount(leaf, minlength=len(nodes)).clip(1)
    return tree | {"value": value, "size": tree["bands"].sum(axis=1)}
