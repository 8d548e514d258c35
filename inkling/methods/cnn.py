"""The `cnn` method convolves each sentence's word vectors and adds the features of `cues`, after Majumder et al."""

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
from .method import Arrays, Method, Sample, TrainingSet
from .vectors import Vectors

if TYPE_CHECKING:
    from ..training.corpora import Author
    from ..training.recipe import Recipe

_VECTOR_WIDTH = 96
_NRC_EMOTIONS = (
    "anger",
    "anticipation",
    "disgust",
    "fear",
    "joy",
    "negative",
    "positive",
    "sadness",
    "surprise",
    "trust",
)
_LIWC_EMOTIONS = ("affect", "posemo", "negemo")
_SENTENCE_GAP = [convolution.PADDING] * (convolution.MAX_NGRAM - 1)  # so that no n-gram spans two sentences


class Cnn(Method):
    version = Cues.version  # its `read` is that of `Cues`

    def __init__(self, settings: dict[str, Any], tables: Arrays) -> None:
        super().__init__(settings, tables)
        self._cues = Cues(settings["cues"], {})
        self._emotion_matcher = style.Matcher({"": settings["emotional"]})
        self._token_ids = {word: token_id for token_id, word in enumerate(settings["words"], 1)}  # 0 is the padding
        self._cached_sentences = lru_cache(50_000)(self._tokenise_sentences)

    @classmethod
    def prepare(cls, recipe: "Recipe", authors: Sequence["Author"]) -> Self:
        vectors = Vectors.of(recipe)
        user_lexicon = lexicons.user_lexicon(recipe.lexicons)
        word_lists = [user_lexicon[name] for name in (*_NRC_EMOTIONS, *_LIWC_EMOTIONS) if name in user_lexicon]
        if not word_lists:
            word_lists = list(style.sentiment().values())
        settings = {
            "cues": Cues.of(recipe, vectors).settings,
            "words": vectors.words,
            "emotional": sorted({word for word_list in word_lists for word in word_list}),
        }
        return cls(settings, {"vectors": vectors.reduced(_VECTOR_WIDTH).astype(np.float16)})

    def read(self, window: Window) -> Floats:
        return self._cues.read(window)

    def fit(self, training_set: TrainingSet) -> Arrays:
        cues = self._cues.features(training_set.samples)
        scaling = fitted.fit_scaling(cues)
        documents = self._documents(training_set.samples, fitted.standardise(scaling, cues))
        return scaling | fitted.pack(convolution.train(documents, training_set))

    def predict(self, weights: Arrays, samples: Sequence[Sample]) -> Floats:
        documents = self._documents(samples, fitted.standardise(weights, self._cues.features(samples)))
        predictions = [convolution.predict(member, documents) for member in fitted.unpack(weights)]
        return np.asarray(np.mean(predictions, axis=0))  # [members, samples, traits] -> [samples, traits]

    @cached_property
    def _embeddings(self) -> Tensor:
        """Return the word vectors below a row of zeros for the padding: [1 + words, width]."""
        return torch.nn.functional.pad(torch.tensor(self.tables["vectors"], dtype=torch.float32), (0, 0, 1, 0))

    def _tokenise_sentences(self, window: Window) -> list[tuple[bool, list[int]]]:
        """Return, for each sentence, whether it has an emotion word, and the ids of its words that have a vector."""
        sentences = []
        for sentence in window.sentences:
            sentence_words = words(sentence)
            is_emotional = any(self._emotion_matcher.categories(word) for word in sentence_words)
            token_ids = []
            for word in sentence_words:
                before_apostrophe = word.partition("'")[0]
                if token_id := self._token_ids.get(word) or self._token_ids.get(before_apostrophe):
                    token_ids.append(token_id)
            sentences.append((is_emotional, token_ids))
        return sentences

    def _tokens(self, sample: Sample) -> Tensor:
        """Join the sentences that have an emotion word, or all sentences if none has: [tokens]."""
        sentences = [sentence for window in sample.windows for sentence in self._cached_sentences(window)]
        kept = [token_ids for is_emotional, token_ids in sentences if is_emotional]
        if not kept:
            kept = [token_ids for _, token_ids in sentences]
        tokens = []
        for token_ids in kept:
            tokens += token_ids + _SENTENCE_GAP
        tokens.append(convolution.PADDING)  # so that even a sentence with no known word makes one n-gram
        return torch.tensor(tokens)

    def _documents(self, samples: Sequence[Sample], cues: Floats) -> convolution.Documents:
        tokens = [self._tokens(sample) for sample in samples]
        return convolution.Documents(self._embeddings, tokens, torch.from_numpy(cues))
