"""From features to a model for each trait. Penalties and scales are set on inner folds of the training authors."""

import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from sklearn import ensemble, linear_model, svm
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import GroupKFold
from threadpoolctl import threadpool_limits

from ..core.traits import Floats
from ..training.ridge import ridge, total_variance
from . import fitted
from .catalogue import needing_research
from .method import Arrays, Task

Fit = Callable[[Floats, Floats], Arrays]

_INNER_FOLDS = 3
_PENALTIES = (0.1, 2, 20)  # in units of the features' total variance
_LEAST_SPREAD = 0.01  # scores that tell nothing are shrunk to this, which keeps their order


def learn(features: Floats, task: Task) -> Arrays:
    if task.recipe.learner == "ridge" or (task.recipe.learner == "logistic" and not any(task.binary)):
        # All traits at once, so that they share what they have in common.
        weight, _ = ridge(features, task.wanted, task.groups)
        return fitted.joined([{"weight": own, "offset": np.array(-features.mean(axis=0) @ own)} for own in weight.T])
    with warnings.catch_warnings(), threadpool_limits(1, "blas"):  # its threads slow such small products down
        warnings.simplefilter("ignore", ConvergenceWarning)
        return fitted.joined(
            [
                _best(_candidates(task, binary, total_variance(features)), features, wanted, task.groups)
                for wanted, binary in zip(task.wanted.T, task.binary, strict=True)
            ]
        )


def _candidates(task: Task, binary: bool, variance: float) -> list[Fit]:
    seed, penalties = {"random_state": task.recipe.seed % 2**32}, [each * variance for each in _PENALTIES]
    leafy = {"n_estimators": 100, "min_samples_leaf": 5, "max_features": "sqrt", "n_jobs": -1, **seed}
    match task.recipe.learner, binary:
        case "tree", _:
            with needing_research():
                from .c45 import grow
            return [partial(grow, binary=binary, extremes=task.recipe.bands == "extremes")]
        case "logistic", True:
            models = [linear_model.LogisticRegression(C=4 / each, tol=1e-3) for each in penalties]
        case "logistic", False:
            models = [linear_model.Ridge(each) for each in penalties]
        case "svm", True:
            models = [svm.LinearSVC(C=0.5 / each, tol=1e-2, intercept_scaling=10, **seed) for each in penalties]
        case "svm", False:
            models = [svm.LinearSVR(C=1 / each, epsilon=0.2, tol=1e-2, **seed) for each in penalties]
        case "adaboost", _:
            models = [ensemble.AdaBoostClassifier(**seed) if binary else ensemble.AdaBoostRegressor(**seed)]
        case _:
            models = [ensemble.RandomForestClassifier(**leafy) if binary else ensemble.RandomForestRegressor(**leafy)]
    return [partial(_exported, model, binary) for model in models]


def _best(candidates: list[Fit], features: Floats, wanted: Floats, groups: Any) -> Arrays:
    """The one that does best on held-out authors, scaled so that its answers are right on average for them."""

    def centred(fit: Fit, train: Any, test: Any) -> Floats:
        if np.ptp(wanted[train]) == 0:  # a rare class may be missing from an inner fold
            return np.zeros(len(test))
        raw = fitted.predict(fit(features[train], wanted[train]), features)
        return np.asarray(raw[test] - raw[train].mean())

    splits = list(GroupKFold(min(_INNER_FOLDS, len(set(groups)))).split(features, groups=groups))
    truth = np.concatenate([wanted[test] - wanted[train].mean() for train, test in splits])
    tries = [np.concatenate([centred(fit, *split) for split in splits]) for fit in candidates]
    sizes = [max(np.sqrt(np.mean(each**2)), 1e-9) for each in tries]
    spreads = [np.mean(each * truth) / size for each, size in zip(tries, sizes, strict=True)]
    best = int(np.argmax(spreads))
    if np.ptp(wanted) == 0:
        return {"weight": np.zeros(features.shape[1]), "offset": np.zeros(())}
    model = candidates[best](features, wanted)
    slope = spreads[best] / sizes[best] if spreads[best] > _LEAST_SPREAD else _LEAST_SPREAD
    part = "weight" if "weight" in model else "value"
    model[part] = model[part] * slope
    return model | {"offset": np.array(model["offset"] - fitted.predict(model, features).mean())}


def _exported(model: Any, binary: bool, features: Floats, wanted: Floats) -> Arrays:
    model.fit(features, wanted > wanted.min() if binary else wanted)
    if hasattr(model, "coef_"):
        return {"weight": model.coef_.ravel().astype(np.float64), "offset": np.zeros(())}
    trees = [each.tree_ for each in model.estimators_]
    votes = getattr(model, "estimator_weights_", np.ones(len(trees)))[: len(trees)]
    # A leaf holds a mean or the share of yes. A boosted classifier's leaf votes.
    values = [tree.value[:, 0, -1] for tree in trees]
    values = [each > 0.5 for each in values] if isinstance(model, ensemble.AdaBoostClassifier) else values
    roots = np.cumsum([0, *(tree.node_count for tree in trees)])[:-1]
    return {
        "roots": roots,
        "feature": np.concatenate([tree.feature.clip(-1) for tree in trees]),
        "threshold": np.concatenate([tree.threshold for tree in trees]),
        "children": np.concatenate(
            [r + np.c_[t.children_left, t.children_right] for r, t in zip(roots, trees, strict=True)]
        ),
        "value": np.concatenate([each * vote / votes.sum() for each, vote in zip(values, votes, strict=True)]),
        "size": np.concatenate([tree.n_node_samples for tree in trees]),
        "offset": np.zeros(()),
    }
