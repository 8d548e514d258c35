"""Fitting a head's gate, which tells how much a text resembles each kind of writing."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from ..core.traits import Floats
from .fitting import Matrix
from .ridge import total_variance

_ABSENT = -50  # the logit of a kind that had no texts
_MOST_WINDOWS = 1000  # of each kind, which is plenty to tell them apart
_PENALTY = 0.01  # in units of the features' total variance


def fit_gate(features: Matrix, kind: NDArray[np.intp], kinds: int) -> tuple[Floats, Floats]:
    """The weight [features, kinds] and the bias of a softmax regression. `kind` is that of each row of `features`.

    The rows are single windows, so that the gate goes by the writing and not by the length.
    """
    weight, bias = np.zeros((features.shape[1], kinds)), np.full(kinds, float(_ABSENT))
    present = np.unique(kind)
    bias[present] = 0
    if len(present) == 1:
        return weight, bias

    rows = np.concatenate([_spaced(np.flatnonzero(kind == number)) for number in present])
    features, kind = features[rows], kind[rows]
    centre = np.zeros(features.shape[1]) if sparse.issparse(features) else features.mean(axis=0)
    centred = features if sparse.issparse(features) else features - centre
    model = LogisticRegression(
        C=1 / (_PENALTY * total_variance(features)), class_weight="balanced", max_iter=1000, tol=1e-3
    )
    model.fit(centred, kind)
    columns = present[1:] if len(present) == 2 else present  # two classes come as one column of log odds
    weight[:, columns], bias[columns] = model.coef_.T, model.intercept_ - model.coef_ @ centre
    return weight, bias


def _spaced(rows: NDArray[np.intp]) -> NDArray[np.intp]:
    places = np.linspace(0, len(rows) - 1, min(len(rows), _MOST_WINDOWS)).astype(np.intp)
    return np.asarray(rows[places])
