"""Fits a model for each trait to a table of features.

The penalty and the scale of the predictions are chosen by nested cross-validation: on inner folds of the training
authors.
"""

import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn import ensemble, linear_model, svm
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import GroupKFold
from threadpoolctl import threadpool_limits

from ..core.traits import Floats
from ..training.recipe import Recipe
from ..training.ridge import ridge, total_variance
from . import fitted
from .catalogue import needing_research_extra
from .method import Arrays, TrainingSet

Fit = Callable[[Floats, Floats], Arrays]  # from features [samples, features] and targets [samples] to a model

_INNER_FOLDS = 3
_PENALTIES = (0.1, 2, 20)  # in units of the features' total variance
_MIN_SPREAD = 0.01  # scores that tell nothing are shrunk to this, which keeps their order


def learn(features: Floats, training_set: TrainingSet) -> Arrays:
    """Return a model for each trait, packed, from standardised `features` [samples, features]."""
    learner = training_set.recipe.learner
    if learner == "ridge" or (learner == "logistic" and not any(training_set.binary)):
        # All traits are fitted at once, so that they share what they have in common.
        weights, _ = ridge(features, training_set.targets, training_set.groups)  # [features, traits]
        return fitted.pack(
            [{"weight": weight, "offset": np.array(-features.mean(axis=0) @ weight)} for weight in weights.T]
        )
    models = []
    with warnings.catch_warnings(), threadpool_limits(1, "blas"):  # its threads slow such small products down
        warnings.simplefilter("ignore", ConvergenceWarning)
        for targets, binary in zip(training_set.targets.T, training_set.binary, strict=True):
            candidates = _candidates(training_set.recipe, binary, total_variance(features))
            models.append(_fit_best(candidates, features, targets, training_set.groups))
    return fitted.pack(models)


def _candidates(recipe: Recipe, binary: bool, variance: float) -> list[Fit]:
    """Return the recipe's learner once for each penalty, or once if it takes none."""
    seed = {"random_state": recipe.seed % 2**32}
    penalties = [penalty * variance for penalty in _PENALTIES]
    forest = {"n_estimators": 100, "min_samples_leaf": 5, "max_features": "sqrt", "n_jobs": -1, **seed}
    match recipe.learner, binary:
        case "tree", _:
            with needing_research_extra():
                from .c45 import grow
            return [partial(grow, binary=binary, extremes=recipe.bands == "extremes")]
        case "logistic", True:
            estimators = [linear_model.LogisticRegression(C=4 / penalty, tol=1e-3) for penalty in penalties]
        case "logistic", False:
            estimators = [linear_model.Ridge(penalty) for penalty in penalties]
        case "svm", True:
            estimators = [
                svm.LinearSVC(C=0.5 / penalty, tol=1e-2, intercept_scaling=10, **seed) for penalty in penalties
            ]
        case "svm", False:
            estimators = [svm.LinearSVR(C=1 / penalty, epsilon=0.2, tol=1e-2, **seed) for penalty in penalties]
        case "adaboost", True:
            estimators = [ensemble.AdaBoostClassifier(**seed)]
        case "adaboost", False:
            estimators = [ensemble.AdaBoostRegressor(**seed)]
        case _, True:
            estimators = [ensemble.RandomForestClassifier(**forest)]
        case _:
            estimators = [ensemble.RandomForestRegressor(**forest)]
    return [partial(_fit_and_export, estimator, binary) for estimator in estimators]


def _fit_best(candidates: list[Fit], features: Floats, targets: Floats, groups: NDArray[np.intp]) -> Arrays:
    """Fit the candidate whose held-out predictions correlate best with the targets, and calibrate it.

    Its output is centred, and multiplied by the slope of the targets on those predictions (the calibration slope).
    """

    def held_out_predictions(fit: Fit, train: NDArray[np.intp], test: NDArray[np.intp]) -> Floats:
        if np.ptp(targets[train]) == 0:  # a rare class may be missing from an inner fold
            return np.zeros(len(test))
        predictions = fitted.predict(fit(features[train], targets[train]), features)
        return np.asarray(predictions[test] - predictions[train].mean())

    splits = list(GroupKFold(min(_INNER_FOLDS, len(set(groups)))).split(features, groups=groups))
    truth = np.concatenate([targets[test] - targets[train].mean() for train, test in splits])  # [samples]
    raw_spreads = []  # the root mean square of each candidate's predictions
    calibrated_spreads = []  # the same after calibration, which is in proportion to the candidate's r
    for fit in candidates:
        predictions = np.concatenate([held_out_predictions(fit, train, test) for train, test in splits])
        raw_spread = max(np.sqrt(np.mean(predictions**2)), 1e-9)
        raw_spreads.append(raw_spread)
        calibrated_spreads.append(np.mean(predictions * truth) / raw_spread)
    best = int(np.argmax(calibrated_spreads))
    if np.ptp(targets) == 0:
        return {"weight": np.zeros(features.shape[1]), "offset": np.zeros(())}

    model = candidates[best](features, targets)
    slope = calibrated_spreads[best] / raw_spreads[best] if calibrated_spreads[best] > _MIN_SPREAD else _MIN_SPREAD
    output_key = "weight" if "weight" in model else "value"
    model[output_key] = model[output_key] * slope
    return model | {"offset": np.array(model["offset"] - fitted.predict(model, features).mean())}


def _fit_and_export(estimator: Any, binary: bool, features: Floats, targets: Floats) -> Arrays:
    """Fit a scikit-learn estimator, and return it in the form that `fitted` describes."""
    estimator.fit(features, targets > targets.min() if binary else targets)
    if hasattr(estimator, "coef_"):
        return {"weight": estimator.coef_.ravel().astype(np.float64), "offset": np.zeros(())}
    trees = [member.tree_ for member in estimator.estimators_]
    votes = getattr(estimator, "estimator_weights_", np.ones(len(trees)))[: len(trees)]
    values = [tree.value[:, 0, -1] for tree in trees]  # each node's mean, or its share of yes
    if isinstance(estimator, ensemble.AdaBoostClassifier):  # whose leaves vote yes or no
        values = [share > 0.5 for share in values]
    roots = np.cumsum([0, *(tree.node_count for tree in trees)])[:-1]
    children = [root + np.c_[tree.children_left, tree.children_right] for root, tree in zip(roots, trees, strict=True)]
    return {
        "roots": roots,
        "feature": np.concatenate([tree.feature.clip(-1) for tree in trees]),
        "threshold": np.concatenate([tree.threshold for tree in trees]),
        "children": np.concatenate(children),
        "value": np.concatenate([value * vote / votes.sum() for value, vote in zip(values, votes, strict=True)]),
        "size": np.concatenate([tree.n_node_samples for tree in trees]),
        "offset": np.zeros(()),
    }
