"""Fitting a head in closed form, on features that stay as they are."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from ..scoring.demographics import as_numbers
from ..scoring.head import Head, Heads, evidence
from ..scoring.traits import Floats
from .fitting import Featurise, Matrix
from .recipe import Recipe
from .ridge import INNER_FOLDS, ridge, total_variance, whitener
from .targets import Targets
from .views import View, owners, pooling


def fit_head(views: Sequence[View], featurise: Featurise, targets: Targets, recipe: Recipe) -> Head:
    """`views` show each training author whole, with and without a prompt, so that the head works for both."""
    pieces, pool = pooling(views)
    piece_features = featurise(pieces)
    features, owner = pool @ piece_features, pool.argmax(axis=0)
    corpus, author = _corpus(views), owners(views)
    # Within one text, a change of topic is the writer's own doing, so only separate texts show what is noise.
    has_several = np.array([len(view.author.texts) > 1 for view in views])
    strength = np.array([evidence(view.words, recipe.half_words) for view in views])
    wanted = targets.of([view.author for view in views])
    unexplained = wanted.copy()

    weight = np.full((corpus.max() + 1, features.shape[1], wanted.shape[1]), np.nan)
    centres = []
    for index in range(len(weight)):
        rows = np.flatnonzero(corpus == index)
        labelled = ~np.isnan(wanted[rows[0]])
        if sparse.issparse(features):
            basis = sparse.eye_array(features.shape[1], format="csr")
        else:
            basis = whitener((piece_features - features[owner])[((corpus == index) & has_several)[owner]])
        own, held_out = ridge(features[rows] @ basis, wanted[rows][:, labelled], author[rows])
        weight[index][:, labelled] = basis @ own / strength[rows].mean()
        unexplained[np.ix_(rows, labelled)] -= held_out
        centres.append(features[rows].mean(axis=0))
    # A corpus with no labels for a trait borrows the others' weights, around its own centre.
    weight = np.where(np.isnan(weight), np.nanmean(weight, axis=0), weight) * targets.unit
    offset = -np.einsum("cf,cft->ct", np.array(centres), weight)

    gate_weight, gate_bias = _fit_gate(piece_features, corpus[owner])
    number_weight, number_range = fit_numbers(views, unexplained * recipe.numbers)
    return Head(targets.bias, weight, offset, gate_weight, gate_bias, number_weight * targets.unit, number_range)


def wrap_linear(weight: Floats, bias: Floats, views: Sequence[View], featurise: Featurise, targets: Targets) -> Head:
    """A head that applies one map, learned elsewhere, to every corpus. Its gate only tells the corpora apart."""
    corpus = _corpus(views)
    corpora, numbers = corpus.max() + 1, len(as_numbers({}))
    pieces, pool = pooling(views)
    features = featurise(pieces) if corpora > 1 else np.zeros((len(pieces), len(weight)))
    weights, offsets = (np.stack([each * targets.unit] * corpora) for each in (weight, bias))
    gate = _fit_gate(features, corpus[pool.argmax(axis=0)])
    return Head(targets.bias, weights, offsets, *gate, np.zeros((numbers, len(bias))), np.zeros((3, numbers)))


def _corpus(views: Sequence[View]) -> Any:
    return np.array([view.author.corpus for view in views])


def _fit_gate(features: Matrix, corpus: Any) -> tuple[Floats, Floats]:
    """Fitted on single windows, so that it goes by the writing and not by the length."""
    if corpus.max() == 0:
        return np.zeros((features.shape[1], 1)), np.zeros(1)
    centre = np.zeros(features.shape[1]) if sparse.issparse(features) else features.mean(axis=0)
    centred = features if sparse.issparse(features) else features - centre
    model = LogisticRegression(C=1 / total_variance(features), class_weight="balanced", max_iter=1000)
    model.fit(centred, corpus)
    weight, bias = model.coef_.T, model.intercept_ - model.coef_ @ centre
    if corpus.max() == 1:  # two classes come as one column of log odds
        return weight * [0, 1], bias * [0, 1]
    return weight, bias


def fit_numbers(views: Sequence[View], unexplained: Floats) -> tuple[Floats, Floats]:
    """What the demographics add to the text. A field that too few authors gave gets no weight."""
    numbers = np.ma.masked_invalid([as_numbers(view.demographics) for view in views])
    number_range = np.ma.stack([numbers.min(axis=0), numbers.mean(axis=0), numbers.max(axis=0)]).filled(0)
    centred = (numbers - number_range[1]).filled(0)
    given, author = np.array([bool(view.demographics) for view in views]), owners(views)
    weight = np.zeros((centred.shape[1], unexplained.shape[1]))
    known = ~np.isnan(unexplained) & given[:, None]
    # Traits that are labelled for the same authors share a penalty, which makes its choice steadier.
    for rows in np.unique(known, axis=1).T:
        traits = (known == rows[:, None]).all(axis=0)
        if rows.sum() >= 2 * INNER_FOLDS:
            weight[:, traits], _ = ridge(centred[rows], unexplained[np.ix_(rows, traits)], author[rows])
    return weight, number_range


def view_logits(head: Head, views: Sequence[View], featurise: Featurise, half_words: int) -> Floats:
    """[views, traits], as the scorer would give them."""
    pieces, pool = pooling(views)
    heads, pooled = Heads([head]), pool @ (featurise(pieces) @ head.projection)
    return np.array(
        [
            heads.logits(readings[None], evidence(view.words, half_words), view.demographics)[0]
            for view, readings in zip(views, pooled, strict=True)
        ]
    )
