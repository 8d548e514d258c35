"""Fitting a head in closed form, on features that stay as they are."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from ..core.demographics import as_numbers
from ..core.traits import Floats
from ..scoring.head import Head, Heads, evidence
from .corpora import Author
from .fitting import Featurise, Matrix
from .gate import fit_gate
from .impressions import Impressions
from .recipe import Recipe
from .ridge import INNER_FOLDS, ridge, ridge_at, whitener
from .slopes import rating_map, slopes
from .targets import Targets
from .views import View, owners, pooling

# Where there are ratings, a head's target is a blend of them and the real scores, at a fixed penalty.
_REAL_SHARE = 0.15
_DENSE_PENALTY, _SPARSE_PENALTY = 2.0, 0.3
_RECOVERED = 0.5  # about the share of the ratings' variance that a head recovers for new authors


@dataclass(frozen=True)
class Knowledge:
    """What a head may learn from besides real scores."""

    impressions: Impressions | None = None  # the maps under which a tuned encoder learned
    ratings: Mapping[Author, Floats] = field(default_factory=dict)  # of whole authors, for each of the head's traits
    other_writing: Sequence[View] = ()  # texts that are like no corpus. With them, the head gets a general map.


@dataclass(frozen=True)
class _CorpusRows:
    """One corpus's views."""

    authors: list[Author]
    author_numbers: NDArray[np.intp]
    features: Matrix  # [views, features]
    strength: Floats  # [views, 1]
    scores: Floats  # [views, traits], as standard scores, with NaN for a trait that has no labels
    basis: Matrix  # [features, features], in which the penalty applies

    def read_by(self, weight: Floats) -> Floats:
        """[views, traits]: how far this map takes each view from the corpus's mean."""
        outputs = self.features @ weight
        return np.asarray(self.strength * (outputs - outputs.mean(axis=0)))


def fit_head(
    views: Sequence[View], featurise: Featurise, targets: Targets, recipe: Recipe, corpora: int, known: Knowledge
) -> Head:
    """`views` show each training author whole."""
    pieces, pool = pooling(views)
    piece_features = featurise(pieces)
    corpus = _corpus(views)
    corpus_of_piece = corpus[pool.argmax(axis=0)]
    by_corpus = {
        index: _corpus_rows([view for view in views if view.author.corpus == index], featurise, targets, recipe)
        for index in np.unique(corpus)
    }

    has_general = bool(known.other_writing)
    weight = np.zeros((corpora + has_general, piece_features.shape[1], len(targets.scales)))
    offset = np.zeros((len(weight), len(targets.scales)))
    if known.impressions:
        general = np.concatenate([rows.read_by(known.impressions.weight[-1]) for rows in by_corpus.values()])
        general_slopes = slopes(general, np.concatenate([rows.scores for rows in by_corpus.values()]))
        weight[:] = known.impressions.weight[: len(weight)] * general_slopes
        if has_general:
            # The n-gram member's general map stays zero, as it adds nothing on other writing. These make up for it.
            weight[-1] /= 1 - recipe.ngram_weight
            offset[-1] = known.impressions.general_offset * general_slopes / (1 - recipe.ngram_weight)

    unexplained = np.empty((len(views), len(targets.scales)))
    for index, rows in by_corpus.items():
        if all(author in known.ratings for author in rows.authors):
            start = known.impressions.weight[index] if known.impressions else None
            weight[index], explained = _fit_to_ratings(rows, np.array([known.ratings[a] for a in rows.authors]), start)
        else:
            weight[index], explained = _fit_to_scores(rows, weight[index])
        unexplained[corpus == index] = rows.scores - explained
    for index, rows in by_corpus.items():
        # A corpus that learned nothing of a trait borrows the others' weights.
        for trait in np.flatnonzero(~weight[index].any(axis=0)):
            labelled = [other for other, found in by_corpus.items() if not np.isnan(found.scores[0, trait])]
            weight[index, :, trait] = weight[labelled, :, trait].sum(axis=0) / max(len(labelled), 1)
        offset[index] = -rows.features.mean(axis=0) @ weight[index]

    if has_general:
        others = featurise(pooling(known.other_writing)[0])
        piece_features = (sparse.vstack if sparse.issparse(others) else np.vstack)([piece_features, others])
        corpus_of_piece = np.concatenate([corpus_of_piece, np.full(others.shape[0], corpora)])
    gate = fit_gate(piece_features, corpus_of_piece, len(weight))
    number_weight, number_range = fit_numbers(views, unexplained * recipe.numbers)
    unit = targets.unit
    return Head(targets.bias, weight * unit, offset * unit, *gate, number_weight * unit, number_range)


def _corpus_rows(views: Sequence[View], featurise: Featurise, targets: Targets, recipe: Recipe) -> _CorpusRows:
    authors = [view.author for view in views]
    pieces, pool = pooling(views)
    piece_features = featurise(pieces)
    features, view_of_piece = pool @ piece_features, pool.argmax(axis=0)
    if sparse.issparse(features):
        basis = sparse.eye_array(features.shape[1], format="csr")
    else:
        # Within one text, a change of topic is the writer's own doing, so only separate texts show what is noise.
        has_several = np.array([len(author.texts) > 1 for author in authors])
        basis = whitener((piece_features - features[view_of_piece])[has_several[view_of_piece]])
    strength = np.array([[evidence(view.words, recipe.half_words)] for view in views])
    return _CorpusRows(authors, owners(views), features, strength, targets.of(authors), basis)


def _fit_to_scores(rows: _CorpusRows, start: Floats) -> tuple[Floats, Floats]:
    """The map [features, traits], and what it explains of each view's scores when that view's author is held out."""
    weight, explained = start.copy(), rows.read_by(start)
    labelled = ~np.isnan(rows.scores[0])
    residuals = (rows.scores - explained)[:, labelled]
    change, held_out = ridge(rows.features @ rows.basis, residuals, rows.author_numbers)
    weight[:, labelled] += rows.basis @ change / rows.strength.mean()
    explained[:, labelled] += held_out
    return weight, explained


def _fit_to_ratings(rows: _CorpusRows, ratings: Floats, start: Floats | None) -> tuple[Floats, Floats]:
    """As `_fit_to_scores`, but mostly to the scores that the ratings suggest, which are far less noisy.

    `start` is a map to the ratings themselves. The encoder remembers the ratings that it was tuned on, so holding
    authors out of this fit would not show what the map explains of new ones. That is estimated instead.
    """
    ratings = ratings - ratings.mean(axis=0)
    to_scores = rating_map(ratings, rows.scores)
    suggested = ratings @ to_scores
    blend = np.where(np.isnan(rows.scores), suggested, _REAL_SHARE * rows.scores + (1 - _REAL_SHARE) * suggested)

    weight = np.zeros((rows.features.shape[1], ratings.shape[1]))
    if start is not None:
        impressions = rows.read_by(start)
        gain = (impressions * ratings).sum() / np.square(impressions).sum()
        weight = gain * start @ to_scores
    penalty = _SPARSE_PENALTY if sparse.issparse(rows.features) else _DENSE_PENALTY
    change = ridge_at(rows.features @ rows.basis, blend - rows.read_by(weight), penalty)
    return weight + rows.basis @ change / rows.strength.mean(), _RECOVERED * suggested


def wrap_linear(weight: Floats, bias: Floats, views: Sequence[View], featurise: Featurise, targets: Targets) -> Head:
    """A head that applies one map, learned elsewhere, to every corpus. Its gate only tells the corpora apart."""
    corpus = _corpus(views)
    corpora, numbers = corpus.max() + 1, len(as_numbers({}))
    pieces, pool = pooling(views)
    features = featurise(pieces) if corpora > 1 else np.zeros((len(pieces), len(weight)))
    weights, offsets = (np.stack([array * targets.unit] * corpora) for array in (weight, bias))
    gate = fit_gate(features, corpus[pool.argmax(axis=0)], corpora)
    return Head(targets.bias, weights, offsets, *gate, np.zeros((numbers, len(bias))), np.zeros((3, numbers)))


def _corpus(views: Sequence[View]) -> NDArray[np.intp]:
    return np.array([view.author.corpus for view in views])


def fit_numbers(views: Sequence[View], unexplained: Floats) -> tuple[Floats, Floats]:
    """What the demographics add to the text. A field that too few authors gave gets no weight."""
    numbers = np.ma.masked_invalid([as_numbers(view.demographics) for view in views])
    # Labels are standardised within their corpus, so the demographics are centred there too. A score is given
    # on the first corpus's scale, and so is measured from the mean of the first corpus that has the field.
    corpus, centred = _corpus(views), np.zeros(numbers.shape)
    mean = np.full(len(as_numbers({})), np.nan)
    for index in np.unique(corpus):
        corpus_mean = numbers[corpus == index].mean(axis=0)
        centred[corpus == index] = (numbers[corpus == index] - corpus_mean).filled(0)
        mean = np.where(np.isnan(mean), corpus_mean.filled(np.nan), mean)
    number_range = np.stack([numbers.min(axis=0).filled(0), np.nan_to_num(mean), numbers.max(axis=0).filled(0)])

    given, author = np.array([bool(view.demographics) for view in views]), owners(views)
    weight = np.zeros((len(mean), unexplained.shape[1]))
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
