"""The words that a bundle keeps: the n-gram member's, and those by which it knows a familiar text."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache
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
    for author_windows in {view.author: view.windows for view in views}.values():
        by_window = [set(ngrams(window.text)) for window in author_windows]
        authors.update(set().union(*by_window))
        windows.update(ngram for window in by_window for ngram in window)
        total += len(by_window)
    common = sorted(ngram for ngram, count in authors.items() if count >= MIN_AUTHORS) or ["."]
    return Vocabulary({ngram: round(1 + math.log((1 + total) / (1 + windows[ngram])), 3) for ngram in common})


class NgramFeatures:
    """Pieces as rows of TF-IDF. Each window's n-grams are counted once."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._width, self._occurrences = len(vocabulary), cache(vocabulary.occurrences)

    def __call__(self, pieces: Sequence[Piece]) -> sparse.csr_array:
        places, values, _ = zip(*(self._occurrences(window) for _, window in pieces), strict=True)
        rows = np.repeat(np.arange(len(pieces)), [len(found) for found in places])
        return sparse.csr_array((np.concatenate(values), (rows, np.concatenate(places))), (len(pieces), self._width))


def fit_usage(authors: Sequence[Author], made_up: Sequence[Author] = ()) -> Usage:
    """A text is familiar if, in any corpus, more than one author in a hundred writes more surprisingly.

    The words come from real authors alone, while the `made_up` texts count as one more corpus for the limits.
    """
    written = {author: [word for text in author.texts for word in words(text)] for author in (*authors, *made_up)}
    users = Counter(chain.from_iterable(set(written[author]) for author in authors))
    counts = Counter(chain.from_iterable(written[author] for author in authors))
    total = counts.total()
    common = {word: round(math.log(total / counts[word]), 2) for word in sorted(counts) if users[word] >= MIN_AUTHORS}
    usage = Usage(surprises=common, rare=round(math.log(total), 2), limits=[(1, 0)])

    def limit(length: int) -> float:
        surprises: dict[int, list[float]] = defaultdict(list)
        for author, all_words in written.items():
            surprises[author.corpus].append(usage.surprise(all_words[:length]))
        return round(float(max(np.percentile(corpus, 99) for corpus in surprises.values())), 2) + 0.01

    return usage.model_copy(update={"limits": [(length, limit(length)) for length in (20, 40, 80, 160, 320, 640)]})
