"""Choosing the n-gram member's vocabulary."""

import math
from collections import Counter
from collections.abc import Sequence

import numpy as np
from scipy import sparse

from ..scoring.ngrams import Vocabulary, ngrams
from .views import Piece, View

# A bundle publishes its vocabulary, so it may hold nothing that is particular to a few people.
MIN_AUTHORS = 10


def fit_vocabulary(views: Sequence[View]) -> Vocabulary:
    """From views of whole authors."""
    authors: Counter[str] = Counter()
    windows: Counter[str] = Counter()
    total = 0
    for own in {view.author: view.windows for view in views}.values():
        each = [set(ngrams(window.text)) for window in own]
        authors.update(set().union(*each))
        windows.update(ngram for window in each for ngram in window)
        total += len(each)
    common = sorted(ngram for ngram, count in authors.items() if count >= MIN_AUTHORS) or ["."]
    return Vocabulary({ngram: round(1 + math.log((1 + total) / (1 + windows[ngram])), 3) for ngram in common})


def ngram_features(vocabulary: Vocabulary, pieces: Sequence[Piece]) -> sparse.csr_array:
    places, values = zip(*(vocabulary.sparse(window.text) for _, window in pieces), strict=True)
    starts = np.cumsum([0, *map(len, places)])
    return sparse.csr_array((np.concatenate(values), np.concatenate(places), starts), (len(pieces), len(vocabulary)))
