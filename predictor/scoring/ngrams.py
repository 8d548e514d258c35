"""The n-gram member's features: TF-IDF of a window's words, marks and their pairs."""

import json
import re
from collections import Counter
from itertools import pairwise
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from .traits import Floats

_TOKEN = re.compile(r"\w+(?:'\w+)*|[^\w\s]")


def ngrams(text: str) -> list[str]:
    tokens = _TOKEN.findall(text.lower())
    return tokens + [f"{first} {second}" for first, second in pairwise(tokens)]


class Vocabulary:
    def __init__(self, idf: dict[str, float]) -> None:
        self.idf = idf
        self._places = {ngram: place for place, ngram in enumerate(idf)}
        self._weights = np.array(list(idf.values()))

    def __len__(self) -> int:
        return len(self.idf)

    def sparse(self, text: str) -> tuple[NDArray[np.intp], Floats]:
        """The places and values of a vector of length one."""
        counts = Counter(self._places[ngram] for ngram in ngrams(text) if ngram in self._places)
        places = np.array(list(counts), np.intp)
        values = (1 + np.log(list(counts.values()))) * self._weights[places]
        return places, values / np.linalg.norm(values)

    def features(self, text: str) -> Floats:
        places, values = self.sparse(text)
        vector = np.zeros(len(self), np.float32)
        vector[places] = values
        return vector

    def save(self, folder: Path) -> None:
        (folder / "vocabulary.json").write_text(json.dumps(self.idf, separators=(",", ":")))

    @classmethod
    def load(cls, folder: Path) -> "Vocabulary":
        return cls(json.loads((folder / "vocabulary.json").read_bytes()))
