"""Ridge regression for few authors and many features."""

from typing import Any

import numpy as np
from sklearn.linear_model import Ridge
from sklearn.model_selection import GroupKFold, cross_val_predict

from ..core.traits import Floats
from .fitting import Matrix

INNER_FOLDS = 5
SHARING = 0.5  # 0 fits each trait alone
NOISE_FLOOR = 0.25  # as a share of the mean variance within an author

_PENALTIES = np.logspace(-0.5, 3, 8)  # in units of the features' total variance


def total_variance(features: Matrix) -> float:
    return max(float(((features**2).mean(axis=0) - features.mean(axis=0) ** 2).sum()), 1e-6)


def whitener(deviations: Floats, floor: float = NOISE_FLOOR) -> Floats:
    """A map that damps the directions in which texts stray from their author's mean: topic, more than writer."""
    variances, directions = np.linalg.eigh(deviations.T.astype(np.float64) @ deviations)
    damped: Floats = directions / np.sqrt(variances / max(variances.mean(), 1e-9) + floor)
    return damped


def trait_basis(targets: Floats, sharing: float = SHARING) -> tuple[Floats, Floats]:
    """The labels' principal components, and a factor on each one's penalty: what traits share is learned best."""
    variances, components = np.linalg.eigh(np.atleast_2d(np.cov(targets.T)))
    return components, (variances / max(variances.mean(), 1e-9)).clip(0.01) ** -sharing


def ridge(features: Matrix, targets: Floats, author: Any) -> tuple[Floats, Floats]:
    """Weights [features, traits] and held-out predictions, at the penalty that does best on held-out authors."""
    folds = GroupKFold(min(INNER_FOLDS, len(set(author))))
    features = features.astype(np.float64)
    components, factors = trait_basis(targets)
    turned = targets @ components
    models = [Ridge(penalty * total_variance(features) * factors, tol=1e-3) for penalty in _PENALTIES]
    tries = [cross_val_predict(m, features, turned, groups=author, cv=folds).reshape(turned.shape) for m in models]
    best = int(np.argmin([((held_out - turned) ** 2).mean() for held_out in tries]))
    return np.atleast_2d(models[best].fit(features, turned).coef_).T @ components.T, tries[best] @ components.T


def ridge_at(features: Matrix, targets: Floats, penalty: float) -> Floats:
    """Weights [features, traits] at this penalty, which is in units of the features' total variance."""
    model = Ridge(penalty * total_variance(features), tol=1e-3).fit(features.astype(np.float64), targets)
    return np.atleast_2d(model.coef_).T
