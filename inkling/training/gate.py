"""Fitting a head's gate, which tells how much a text resembles each kind of writing."""

from typing import Any

import numpy as np
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from ..core.traits import Floats
from .fitting import Matrix
from .ridge import total_variance

_ABSENT = -50  # the logit of a kind that had no texts
_KEPT_SHARE = 0.9  # of a corpus's own windows still resemble it, once doubtful texts go to the general map


def fit_gate(features: Matrix, kind: Any, kinds: int, general: bool) -> tuple[Floats, Floats]:
    """The weight [features, kinds] and the bias of a softmax regression. `kind` is that of each row of `features`.

    The rows are single windows, so that the gate goes by the writing and not by the length.
    """
    weight, bias = np.zeros((features.shape[1], kinds)), np.full(kinds, float(_ABSENT))
    present = np.unique(kind)
    bias[present] = 0
    if len(present) == 1:
        return weight, bias

    centre = np.zeros(features.shape[1]) if sparse.issparse(features) else features.mean(axis=0)
    centred = features if sparse.issparse(features) else features - centre
    model = LogisticRegression(C=10 / total_variance(features), class_weight="balanced", max_iter=1000, tol=1e-3)
    model.fit(centred, kind)
    columns = present[1:] if len(present) == 2 else present  # two classes come as one column of log odds
    weight[:, columns], bias[columns] = model.coef_.T, model.intercept_ - model.coef_ @ centre

    if general:
        # Made-up texts are only a few of all other kinds of writing, so a corpus must be resembled clearly.
        logits = features @ weight + bias
        for corpus in present[:-1]:
            lead = logits[kind == corpus, corpus] - logits[kind == corpus, -1]
            bias[corpus] -= max(np.quantile(lead, 1 - _KEPT_SHARE), 0)
    return weight, bias
