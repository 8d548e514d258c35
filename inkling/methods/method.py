"""Defines the interface that every method implements, and the data that passes through it."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer, models, pre_tokenizers, processors

from ..core.traits import Floats
from ..core.validation import Entry
from ..scoring.windows import Window, Windower
from ..training.findings import Finding

if TYPE_CHECKING:
    from ..training.corpora import Author
    from ..training.recipe import Recipe

Arrays = dict[str, NDArray[Any]]


@dataclass(frozen=True)
class Sample:
    """Holds some writing by one author, for which a method makes one prediction."""

    entries: Sequence[Entry]
    windows: Sequence[Window]
    window_features: Floats  # [windows, features], from `Method.read`

    @property
    def mean_features(self) -> Floats:
        """Return the mean over the windows, weighted by their lengths: [features]."""
        lengths = [len(window.ids) for window in self.windows]
        return np.asarray(np.average(self.window_features, axis=0, weights=lengths))


@dataclass(frozen=True)
class TrainingSet:
    """Holds all that a method may learn from. Each sample is the whole of one training author's writing."""

    samples: list[Sample]
    targets: Floats  # [samples, traits], as standard scores
    binary: list[bool]  # [traits], whether the labels are yes/no
    groups: NDArray[np.intp]  # [samples]; samples of one group stay together in any inner split
    recipe: "Recipe"


class Method(ABC):
    """A method turns each window into features, and learns to predict traits from them.

    `settings` and `tables` hold all that it needs to read a text, and depend on no label. The weights, which do, are
    returned by `fit` and passed to `predict`, so one instance serves every fold. A bundle keeps all three.
    """

    version: ClassVar[int]  # part of the cache's key: raise it whenever `read` would give something else for a window
    per_author: ClassVar[bool] = False  # it always reads all of an author's rows, however short each is

    def __init__(self, settings: dict[str, Any], tables: Arrays) -> None:
        self.settings = settings
        self.tables = tables

    @classmethod
    @abstractmethod
    def prepare(cls, recipe: "Recipe", authors: Sequence["Author"]) -> Self:
        """Build the settings and tables for a training run, without looking at the authors' labels."""

    @abstractmethod
    def read(self, window: Window) -> Floats:
        """Return a window's features: [features]. This is the slow part, which training does once for all folds."""

    @abstractmethod
    def fit(self, training_set: TrainingSet) -> Arrays:
        """Return the weights that `predict` needs."""

    @abstractmethod
    def predict(self, weights: Arrays, samples: Sequence[Sample]) -> Floats:
        """Return standard scores: [samples, traits]."""

    @property
    def columns(self) -> list[str]:
        """Name the columns that a table must have besides the text."""
        return []

    @property
    def feature_names(self) -> list[str]:
        """Name the features, or return nothing if they would mean nothing to a person."""
        return []

    def check(self, entry: Entry) -> None:  # noqa: B027
        """Raise `InputError` if the entry lacks one of `columns`, or has a value there that cannot be read."""

    def findings(self, weights: Arrays, traits: Sequence[str]) -> list[Finding]:
        """Describe, for each trait, which features the fitted model relies on."""
        return []


def word_windower(words: int) -> Windower:
    """Return a windower whose tokens are whatever stands between spaces."""
    tokenizer = Tokenizer(models.WordLevel({"": 0}, ""))
    tokenizer.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    tokenizer.post_processor = processors.BertProcessing(("", 0), ("", 0))
    return Windower(tokenizer, words)
