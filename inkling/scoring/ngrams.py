"""The n-gram member's features: TF-IDF of a window's words, marks and their pairs."""

import json
import re
from itertools import pairwise, repeat
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ..core.traits import Floats
from .windows import Window

_TOKEN = re.compile(r"\w+(?:'\w+)*|[^\w\s]")

Places = NDArray[np.intp]


def ngrams(text: str) -> list[str]:
    return _with_pairs(_TOKEN.findall(text.lower()))


def _with_pairs(tokens: list[str]) -> list[str]:
    return tokens + [f"{first} {second}" for first, second in pairwise(tokens)]


class Vocabulary:
    def __init__(self, idf: dict[str, float]) -> None:
        self.idf = idf
        self._places = {ngram: place for place, ngram in enumerate(idf)}
        self._weights = np.array(list(idf.values()))

    def __len__(self) -> int:
        return len(self.idf)

    def occurrences(self, window: Window) -> tuple[Places, Floats, Places]:
        """Each known n-gram's place, value and sentence. Added up by place, the values are a vector of length one."""
        by_sentence = [_TOKEN.findall(sentence.lower()) for sentence in window.sentences]
        sentences = np.repeat(np.arange(len(by_sentence)), [len(tokens) for tokens in by_sentence])
        sentences = np.concatenate([sentences, sentences[1:]])  # a pair belongs to the sentence of its second token
        found = _with_pairs([token for tokens in by_sentence for token in tokens])
        places = np.fromiter(map(self._places.get, found, repeat(-1)), np.intp, len(found))
        known = places >= 0
        distinct, which, counts = np.unique(places[known], return_inverse=True, return_counts=True)
        values = (1 + np.log(counts)) * self._weights[distinct]
        return places[known], (values / np.linalg.norm(values) / counts)[which], sentences[known]

    def save(self, folder: Path) -> None:
        (folder / "vocabulary.json").write_text(json.dumps(self.idf, separators=(",", ":")))

    @classmethod
    def load(cls, folder: Path) -> "Vocabulary":
        return cls(json.loads((folder / "vocabulary.json").read_bytes()))
