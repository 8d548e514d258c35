"""`cnn`: convolutions over each sentence's word vectors, with the cues beside them, after Majumder et al."""

from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import torch
from torch import Tensor

from ..core.text import words
from ..core.traits import Floats
from ..scoring.windows import Window
from . import convolution, fitted, lexicons, style
from .cues import Cues
from .method import Arrays, Method, Sample, Task
from .vectors import Vectors

if TYPE_CHECKING:
    from ..training.corpora import Author
    from ..training.recipe import Recipe

_WIDTH = 96  # of a word vector
_NRC = ("anger", "anticipation", "disgust", "fear", "joy", "negative", "positive", "sadness", "surprise", "trust")
_LIWC = ("affect", "posemo", "negemo")
_GAP = [0] * (convolution.LONGEST - 1)  # so that no n-gram reaches into the next sentence


class Cnn(Method):
    SOURCES = Cues.SOURCES

    def __init__(self, settings: dict[str, Any], tables: Arrays) -> None:
        super().__init__(settings, tables)
        self._cues, self._emotional = Cues(settings["cues"], {}), style.Matcher({"": settings["emotional"]})
        self._places = {word: place for place, word in enumerate(settings["words"], 1)}
        self._sentences = lru_cache(50_000)(self._sentences_of)

    @classmethod
    def prepare(cls, recipe: "Recipe", authors: Sequence["Author"]) -> Self:
        vectors, own = Vectors.of(recipe), lexicons.own_lexicons(recipe.lexicons)
        lists = [own[name] for name in (*_NRC, *_LIWC) if name in own] or style.sentiment().values()
        settings = {
            "cues": Cues.of(recipe, vectors).settings,
            "words": vectors.words,
            "emotional": sorted({word for each in lists for word in each}),
        }
        return cls(settings, {"vectors": vectors.reduced(_WIDTH).astype(np.float16)})

    def read(self, window: Window) -> Floats:
        return self._cues.read(window)

    def fit(self, task: Task) -> Arrays:
        cues = self._cues.features(task.samples)
        scaling = fitted.scaling_of(cues)
        documents = self._documents(task.samples, fitted.scaled(scaling, cues))
        return scaling | fitted.joined(convolution.train(documents, task))

    def predict(self, weights: Arrays, samples: Sequence[Sample]) -> Floats:
        documents = self._documents(samples, fitted.scaled(weights, self._cues.features(samples)))
        return np.asarray(np.mean([convolution.predict(each, documents) for each in fitted.parted(weights)], axis=0))

    @cached_property
    def _vectors(self) -> Tensor:
        """The first is the gap's."""
        return torch.nn.functional.pad(torch.tensor(self.tables["vectors"], dtype=torch.float32), (0, 0, 1, 0))

    def _sentences_of(self, window: Window) -> list[tuple[bool, list[int]]]:
        """Whether each has an emotion word, and its words that have a vector."""
        found = []
        for own in map(words, window.sentences):
            places = [at for word in own if (at := self._places.get(word) or self._places.get(word.partition("'")[0]))]
            found.append((any(map(self._emotional.categories, own)), places))
        return found

    def _documents(self, samples: Sequence[Sample], cues: Floats) -> convolution.Documents:
        def tokens(sample: Sample) -> Tensor:
            sentences = [each for window in sample.windows for each in self._sentences(window)]
            kept = [own for is_emotional, own in sentences if is_emotional] or [own for _, own in sentences]
            return torch.tensor([at for own in kept for at in (*own, *_GAP)] + [0])

        return convolution.Documents(self._vectors, [*map(tokens, samples)], torch.from_numpy(cues))
