"""What both stages of fine-tuning work with."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from torch import Tensor

from ..core.traits import Floats
from ..engines.encoder import Top
from .corpora import Author, Corpus
from .examples import Example, Examples
from .impressions import ImpressionHead, precisions_of
from .ratings import Ratings
from .recipe import Recipe
from .states import States
from .work import Tensors, Work

_STARTING_EXAMPLES = 1000


class Tuned(NamedTuple):
    """What a stage of fine-tuning made: its changes to the layers, and the head under which they were tuned."""

    changes: Tensors
    head: Tensors

    @classmethod
    def of(cls, tensors: Tensors) -> "Tuned":
        head = {name.removeprefix("head."): tensor for name, tensor in tensors.items() if name.startswith("head.")}
        return cls({name: tensor for name, tensor in tensors.items() if not name.startswith("head.")}, head)

    def tensors(self) -> Tensors:
        """As they are kept in one file."""
        return self.changes | {f"head.{name}": tensor.cpu() for name, tensor in self.head.items()}


@dataclass(frozen=True)
class TuningSetup:
    recipe: Recipe
    work: Work
    corpora: Sequence[Corpus]
    ratings: Ratings
    examples: Examples
    states: States  # of the layers that are never tuned
    upper: Top  # the layers above those, before any tuning

    @cached_property
    def made_up(self) -> list[Author]:
        """The writers of the made-up texts, whose corpus comes after the real ones."""
        return [author for author in self.ratings if author.corpus == len(self.corpora)]

    @cached_property
    def _precisions(self) -> dict[tuple[int, str], Floats]:
        return precisions_of(self.ratings)

    def new_head(self, traits: int) -> ImpressionHead:
        head = ImpressionHead(self.states.width, traits, len(self.corpora), self.recipe.half_words)
        return head.to(self.states.device)

    def start_head(self, head: ImpressionHead, layers: Top, examples: Sequence[Example]) -> None:
        """Fit a new head in closed form to the first examples, so that the layers are tuned under a sensible one."""
        if first := examples[:_STARTING_EXAMPLES]:
            head.start_from(np.array([self.states.mean(layers, example.passages) for example in first]), first)

    def loss(self, layers: Top, head: ImpressionHead, examples: Sequence[Example]) -> Tensor:
        states = self.states.tokens(layers, [passage for example in examples for passage in example.passages])
        return head.loss(states, examples, self._precisions)
