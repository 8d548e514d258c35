"""Fitting a head in closed form, on features that stay as they are."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import GroupKFold, cross_val_predict

from ..scoring.demographics import as_numbers
from ..scoring.head import Head, evidence
from ..scoring.traits import Floats
from .targets import Targets
from .views import Piece, View, pooling

Matrix = Any  # dense or sparse, [rows, features]
Featurise = Callable[[Sequence[Piece]], Matrix]

_PENALTIES = np.logspace(-1, 3, 9)  # in units of the features' total variance
_INNER_FOLDS = 5


def fit_head(views: Sequence[View], featurise: Featurise, targets: Targets, half_words: int) -> Head:
    """`views` show each training author whole, with and without a prompt, so that the head works for both."""
    pieces, pool = pooling(views)
    piece_features = featurise(pieces)
    features = pool @ piece_features
    corpus = np.array([view.author.corpus for view in views])
    places = {author: place for place, author in enumerate(dict.fromkeys(view.author for view in views))}
    author = np.array([places[view.author] for view in views])
    strength = np.array([evidence(view.words, half_words) for view in views])
    wanted = targets.of([view.author for view in views])
    unexplained = wanted.copy()

    weight = np.full((corpus.max() + 1, features.shape[1], wanted.shape[1]), np.nan)
    centres = []
    for index in range(len(weight)):
        rows = np.flatnonzero(corpus == index)
        labelled = ~np.isnan(wanted[rows[0]])
        own, held_out = _ridge(features[rows], wanted[rows][:, labelled], author[rows])
        weight[index][:, labelled] = own / strength[rows].mean()
        unexplained[np.ix_(rows, labelled)] -= held_out
        centres.append(features[rows].mean(axis=0))
    # A corpus with no labels for a trait borrows the others' weights, around its own centre.
    weight = np.where(np.isnan(weight), np.nanmean(weight, axis=0), weight) * targets.unit
    offset = -np.einsum("cf,cft->ct", np.array(centres), weight)

    gate_weight, gate_bias = _fit_gate(piece_features, corpus[pool.argmax(axis=0)])
    number_weight, number_range = _fit_numbers(views, unexplained, author)
    return Head(targets.bias, weight, offset, gate_weight, gate_bias, number_weight * targets.unit, number_range)


def _variance(features: Matrix) -> float:
    return max(float(((features**2).mean(axis=0) - features.mean(axis=0) ** 2).sum()), 1e-6)


def _ridge(features: Matrix, wanted: Floats, author: Any) -> tuple[Floats, Floats]:
    """Weights [features, traits] and held-out predictions, at the penalty that does best on held-out authors."""
    folds = GroupKFold(min(_INNER_FOLDS, len(set(author))))
    features = features.astype(np.float64)
    models = [Ridge(penalty * _variance(features), tol=1e-3) for penalty in _PENALTIES]
    tries = [cross_val_predict(m, features, wanted, groups=author, cv=folds).reshape(wanted.shape) for m in models]
    best = int(np.argmin([((held_out - wanted) ** 2).mean() for held_out in tries]))
    return np.atleast_2d(models[best].fit(features, wanted).coef_).T, tries[best]


def _fit_gate(features: Matrix, corpus: Any) -> tuple[Floats, Floats]:
    """Fitted on single windows, so that it goes by the writing and not by the length."""
    if corpus.max() == 0:
        return np.zeros((features.shape[1], 1)), np.zeros(1)
    centre = np.zeros(features.shape[1]) if sparse.issparse(features) else features.mean(axis=0)
    centred = features if sparse.issparse(features) else features - centre
    model = LogisticRegression(C=1 / _variance(features), class_weight="balanced", max_iter=1000).fit(centred, corpus)
    weight, bias = model.coef_.T, model.intercept_ - model.coef_ @ centre
    if corpus.max() == 1:  # two classes come as one column of log odds
        return weight * [0, 1], bias * [0, 1]
    return weight, bias


def _fit_numbers(views: Sequence[View], unexplained: Floats, author: Any) -> tuple[Floats, Floats]:
    """What the demographics add to the text. A field that too few authors gave gets no weight."""
    numbers = np.ma.masked_invalid([as_numbers(view.demographics) for view in views])
    number_range = np.ma.stack([numbers.min(axis=0), numbers.mean(axis=0), numbers.max(axis=0)]).filled(0)
    centred = (numbers - number_range[1]).filled(0)
    given = np.array([bool(view.demographics) for view in views])
    weight = np.zeros((centred.shape[1], unexplained.shape[1]))
    known = ~np.isnan(unexplained) & given[:, None]
    # Traits that are labelled for the same authors share a penalty, which makes its choice steadier.
    for rows in np.unique(known, axis=1).T:
        traits = (known == rows[:, None]).all(axis=0)
        if rows.sum() >= 2 * _INNER_FOLDS:
            weight[:, traits], _ = _ridge(centred[rows], unexplained[np.ix_(rows, traits)], author[rows])
    return weight, number_range


def view_logits(head: Head, views: Sequence[View], featurise: Featurise, half_words: int) -> Floats:
    """[views, traits], as the scorer would give them."""
    pieces, pool = pooling(views)
    pooled = pool @ featurise(pieces)
    rows = (row.toarray() if sparse.issparse(row) else row for row in pooled)
    return np.array(
        [
            head.logits(features, evidence(view.words, half_words), view.demographics)
            for view, features in zip(views, rows, strict=True)
        ]
    )
