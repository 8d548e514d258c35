"""The words that a bundle keeps: the n-gram member's, and those by which it knows a familiar text."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import chain

import numpy as np
from scipy import sparse

from ..core.text import words
from ..scoring.ngrams import Vocabulary, ngrams
from ..scoring.usage import Usage
from .corpora import Author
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
    places, values, _ = zip(*(vocabulary.occurrences(window) for _, window in pieces), strict=True)
    rows = np.repeat(np.arange(len(pieces)), [len(own) for own in places])
    return sparse.csr_array((np.concatenate(values), (rows, np.concatenate(places))), (len(pieces), len(vocabulary)))


def fit_usage(writers: Sequence[Author]) -> Usage:
    """A text is familiar if, in any corpus, more than one author in a hundred writes more surprisingly."""
    by_corpus: dict[int, list[list[str]]] = defaultdict(list)
    for author in writers:
        by_corpus[author.corpus].append([word for text in author.texts for word in words(text)])
    written = list(by_corpus.values())
    everyone = [own for corpus in written for own in corpus]
    authors, counts = Counter(chain.from_iterable(map(set, everyone))), Counter(chain.from_iterable(everyone))
    total = counts.total()
    common = {word: round(math.log(total / counts[word]), 2) for word in sorted(counts) if authors[word] >= MIN_AUTHORS}
    usage = Usage(surprises=common, rare=round(math.log(total), 2), limits=[(1, 0)])

    def limit(length: int) -> float:
        each = (np.percentile([usage.surprise(own[:length]) for own in corpus], 99) for corpus in written)
        return round(float(max(each)), 2) + 0.01

    return usage.model_copy(update={"limits": [(length, limit(length)) for length in (20, 40, 80, 160, 320, 640)]})
