"""What a method is."""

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
    """Some writing by one author."""

    entries: Sequence[Entry]
    windows: Sequence[Window]
    read: Floats  # [windows, features]

    @property
    def mean(self) -> Floats:
        return np.asarray(np.average(self.read, 0, [len(window.ids) for window in self.windows]))


@dataclass(frozen=True)
class Task:
    """All that a method may learn from: each training author, whole."""

    samples: list[Sample]
    wanted: Floats  # [samples, traits], as standard scores
    binary: list[bool]  # for each trait
    groups: NDArray[np.intp]  # samples of one group stay together in any inner split
    recipe: "Recipe"


class Method(ABC):
    """`settings` and `tables` hold all that it needs to read a text, and depend on no label. A bundle keeps both."""

    SOURCES: ClassVar[tuple[str, ...]]  # the files that decide what `read` gives, for the cache
    per_author: ClassVar[bool] = False  # it always reads all of an author's rows, however short each is

    def __init__(self, settings: dict[str, Any], tables: Arrays) -> None:
        self.settings, self.tables = settings, tables

    @classmethod
    @abstractmethod
    def prepare(cls, recipe: "Recipe", authors: Sequence["Author"]) -> Self: ...

    @abstractmethod
    def read(self, window: Window) -> Floats:
        """The slow part, which training does once for all folds."""

    @abstractmethod
    def fit(self, task: Task) -> Arrays: ...

    @abstractmethod
    def predict(self, weights: Arrays, samples: Sequence[Sample]) -> Floats:
        """[samples, traits], as standard scores."""

    @property
    def columns(self) -> list[str]:
        """What it needs of a table besides the text."""
        return []

    @property
    def names(self) -> list[str]:
        """Of its features, if they mean anything."""
        return []

    def check(self, entry: Entry) -> None:  # noqa: B027
        """Raises `InputError` if it cannot read those columns."""

    def findings(self, weights: Arrays, traits: Sequence[str]) -> list["Finding"]:
        return []


def word_windower(words: int) -> Windower:
    """Its tokens are whatever stands between spaces."""
    tokenizer = Tokenizer(models.WordLevel({"": 0}, ""))
    tokenizer.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    tokenizer.post_processor = processors.BertProcessing(("", 0), ("", 0))
    return Windower(tokenizer, words)
