"""Fitting a head in closed form, on features that stay as they are."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import sparse

from ..core.demographics import as_numbers
from ..core.traits import Floats
from ..scoring.head import Head, Heads, evidence
from .fitting import Featurise
from .gate import fit_gate
from .impressions import Impressions
from .recipe import Recipe
from .ridge import INNER_FOLDS, ridge, whitener
from .targets import Targets
from .views import View, owners, pooling


def fit_head(
    views: Sequence[View],
    featurise: Featurise,
    targets: Targets,
    recipe: Recipe,
    corpora: int,
    impressions: Impressions | None = None,
    made_up: Sequence[View] = (),
) -> Head:
    """`views` show each training author whole. With `made_up` texts, the head gets a map for other kinds of writing."""
    pieces, pool = pooling(views)
    piece_features = featurise(pieces)
    features, owner = pool @ piece_features, pool.argmax(axis=0)
    corpus, author = _corpus(views), owners(views)
    # Within one text, a change of topic is the writer's own doing, so only separate texts show what is noise.
    has_several = np.array([len(view.author.texts) > 1 for view in views])
    strength = np.array([evidence(view.words, recipe.half_words) for view in views])
    wanted = targets.of([view.author for view in views])
    unexplained = wanted.copy()
    rows_of = {index: np.flatnonzero(corpus == index) for index in np.unique(corpus)}
    centres = {index: features[rows].mean(axis=0) for index, rows in rows_of.items()}

    weight = np.full((corpora + bool(made_up), features.shape[1], wanted.shape[1]), np.nan)
    if impressions:
        seen = np.empty_like(wanted)
        seen_in_general = np.empty_like(wanted)
        for index, rows in rows_of.items():
            for kind, into in ((index, seen), (-1, seen_in_general)):
                into[rows] = strength[rows, None] * (
                    features[rows] @ impressions.weight[kind] - centres[index] @ impressions.weight[kind]
                )
        general_slopes = _slopes(seen_in_general, wanted)
        weight[:] = impressions.weight[-1] * general_slopes
        for index, rows in rows_of.items():
            slopes = _slopes(seen[rows], wanted[rows], general_slopes)
            weight[index] = impressions.weight[index] * slopes
            unexplained[rows] -= seen[rows] * slopes

    for index, rows in rows_of.items():
        labelled = ~np.isnan(wanted[rows[0]])
        if sparse.issparse(features):
            basis = sparse.eye_array(features.shape[1], format="csr")
        else:
            basis = whitener((piece_features - features[owner])[((corpus == index) & has_several)[owner]])
        own, held_out = ridge(features[rows] @ basis, unexplained[rows][:, labelled], author[rows])
        weight[index][:, labelled] = np.nan_to_num(weight[index][:, labelled]) + basis @ own / strength[rows].mean()
        unexplained[np.ix_(rows, labelled)] -= held_out
    weight = np.where(np.isnan(weight), np.nanmean(weight, axis=0), weight)
    offset = np.zeros((len(weight), wanted.shape[1]))
    for index, centre in centres.items():
        offset[index] = -centre @ weight[index]

    gate_features, gate_kind = piece_features, corpus[owner]
    if impressions and made_up:
        offset[-1] = impressions.general_offset * general_slopes
        others = featurise(pooling(made_up)[0])
        gate_features = (sparse.vstack if sparse.issparse(others) else np.vstack)([piece_features, others])
        gate_kind = np.concatenate([gate_kind, np.full(others.shape[0], corpora)])
    gate = fit_gate(gate_features, gate_kind, len(weight), bool(made_up))
    number_weight, number_range = fit_numbers(views, unexplained * recipe.numbers)
    unit = targets.unit
    return Head(targets.bias, weight * unit, offset * unit, *gate, number_weight * unit, number_range)


def _slopes(seen: Floats, wanted: Floats, usual: Floats | None = None) -> Floats:
    known = ~np.isnan(wanted)
    products, squares = np.nansum(seen * wanted, axis=0), (known * seen**2).sum(axis=0)
    if usual is None:
        usual = np.full(len(products), products.sum() / squares.sum())
    precision = 1 / (0.3 * usual) ** 2
    return (products + precision * usual) / (squares + precision)


def wrap_linear(weight: Floats, bias: Floats, views: Sequence[View], featurise: Featurise, targets: Targets) -> Head:
    """A head that applies one map, learned elsewhere, to every corpus. Its gate only tells the corpora apart."""
    corpus = _corpus(views)
    corpora, numbers = corpus.max() + 1, len(as_numbers({}))
    pieces, pool = pooling(views)
    features = featurise(pieces) if corpora > 1 else np.zeros((len(pieces), len(weight)))
    weights, offsets = (np.stack([each * targets.unit] * corpora) for each in (weight, bias))
    gate = fit_gate(features, corpus[pool.argmax(axis=0)], corpora, general=False)
    return Head(targets.bias, weights, offsets, *gate, np.zeros((numbers, len(bias))), np.zeros((3, numbers)))


def _corpus(views: Sequence[View]) -> Any:
    return np.array([view.author.corpus for view in views])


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


def view_logits(head: Head, views: Sequence[View], featurise: Featurise, half_words: int) -> tuple[Floats, Floats]:
    """The logits [views, traits] and the resemblances [views, kinds], as the scorer would give them."""
    pieces, pool = pooling(views)
    heads, pooled = Heads([head]), pool @ (featurise(pieces) @ head.projection)
    logits = [
        heads.logits(outputs[None], evidence(view.words, half_words), view.demographics)[0]
        for view, outputs in zip(views, pooled, strict=True)
    ]
    return np.array(logits), heads.resemblance(pooled[:, None])[:, 0]
