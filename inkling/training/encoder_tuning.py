"""Fine-tuning the shared encoder on model-labelled ratings. No real score is read here."""

import copy
import logging
from collections.abc import Collection, Sequence
from functools import cached_property, partial
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from ..core.traits import TRAITS
from ..engines import adapters
from ..engines.encoder import Top
from .augmentation import drop_fields
from .corpora import Author, Corpus
from .examples import Example, Examples
from .impressions import ImpressionHead, precisions_of
from .optimise import descend
from .ratings import MADE_UP, Ratings, digest_of
from .recipe import Recipe
from .states import States
from .work import Tensors, Work, checkpoint_of, once

logger = logging.getLogger(__name__)

_SETTINGS = {"seed", "encoder_rate", "half_words", "window_tokens", "prompt", "field_dropout"}
_STEP_TOKENS, _STEP_AUTHORS = 900, 8  # a step ends at whichever it reaches first
_STARTING_TEXTS = 1000  # to which the head is fitted before the first step
_PROMPTED_SHARE = 0.25  # of the authors. Ratings do not depend on a prompt, so these teach the encoder to see past it.


class Encoder(NamedTuple):
    """A fine-tuned encoder, as what it changed in the upper layers and the head under which it was tuned."""

    changes: Tensors
    head: Tensors

    @classmethod
    def of(cls, tensors: Tensors) -> "Encoder":
        head = {name.removeprefix("head."): tensor for name, tensor in tensors.items() if name.startswith("head.")}
        return cls({name: tensor for name, tensor in tensors.items() if not name.startswith("head.")}, head)

    def tensors(self) -> Tensors:
        """As they are kept in one file."""
        return self.changes | {f"head.{name}": tensor.cpu() for name, tensor in self.head.items()}


class EncoderTuning:
    """The encoder first reads the made-up texts. They belong to nobody, so that stage serves every fold."""

    def __init__(
        self,
        untuned: Top,
        states: States,
        corpora: Sequence[Corpus],
        ratings: Ratings,
        examples: Examples,
        recipe: Recipe,
        work: Work,
    ) -> None:
        self._untuned, self._states, self._recipe, self._work = untuned, states, recipe, work
        self._ratings, self._examples, self._precisions = ratings, examples, precisions_of(ratings)
        self._names = [*(corpus.name for corpus in corpora), MADE_UP]
        self._made_up = [author for author in ratings if author.corpus == len(corpora)]
        self._backgrounds = [a.demographics for corpus in corpora for a in corpus.authors if a.demographics] or [{}]
        self._settings = (states.identity, recipe.model_dump(include=_SETTINGS), self._names)

    def path(self, authors: Collection[Author], earlier: Sequence[Collection[Author]]) -> Path:
        """Where the encoder for these authors is kept. Its name says all that it depends on."""
        starts = [self.path(part, ()).name for part in earlier] or [self._first_path.name]
        return self._work.path("encoder", starts, self._recipe.encoder_passes, self._digest(authors))

    def tuned(self, authors: Collection[Author], earlier: Sequence[Collection[Author]]) -> Encoder:
        """It starts from the mean of the encoders of the `earlier` sets of authors (weight averaging), if any."""

        def compute() -> Tensors:
            starts = [self.tuned(part, ()).tensors() for part in earlier] or [self._first]
            mean = {name: torch.stack([start[name].float() for start in starts]).mean(0) for name in starts[0]}
            logger.info("Tuning the encoder on the ratings of %d authors.", len(authors))
            return self._tune(self._passes(authors), mean, self.path(authors, earlier))

        return Encoder.of(once(self.path(authors, earlier), compute))

    def _digest(self, authors: Collection[Author]) -> str:
        return digest_of({author: rated for author, rated in self._ratings.items() if author in authors})

    @cached_property
    def _first_path(self) -> Path:
        return self._work.path("encoder", self._settings, self._digest(set(self._made_up)))

    @cached_property
    def _first(self) -> Tensors:
        def compute() -> Tensors:
            logger.info("Tuning the encoder on %d made-up texts.", len(self._made_up))
            shuffled = Random(self._recipe.seed).sample(self._made_up, len(self._made_up))
            return self._tune([*map(self._example, shuffled)], None, self._first_path)

        return once(self._first_path, compute)

    def _example(self, author: Author) -> Example:
        """An author has the same prompt in every fold, so that the lower layers read them once."""
        random = Random(f"{self._recipe.seed} {author.texts[0]}")
        given = {}
        if random.random() < _PROMPTED_SHARE:
            is_made_up = self._names[author.corpus] == MADE_UP
            given = random.choice(self._backgrounds) if is_made_up else author.demographics
            given = drop_fields(given, self._recipe.field_dropout, random)
        return self._examples.whole(author, given)

    def _passes(self, authors: Collection[Author]) -> list[Example]:
        """The corpora are mixed evenly, and one that is read twice is read through before it is read again."""
        random = Random(f"{self._recipe.seed} {len(authors)} passes")
        timed: list[tuple[float, Author]] = []
        for corpus, name in enumerate(self._names):
            rated = (
                self._made_up if name == MADE_UP else [a for a in self._ratings if a.corpus == corpus and a in authors]
            )
            count = round(self._recipe.encoder_passes.get(name, 1) * len(rated))
            order: list[Author] = []
            while len(order) < count:
                order += random.sample(rated, len(rated))
            timed += [((place + random.random()) / count, author) for place, author in enumerate(order[:count])]
        return [self._example(author) for _, author in sorted(timed, key=lambda pair: pair[0])]

    def _tune(self, examples: list[Example], start: Tensors | None, path: Path) -> Tensors:
        self._states.add(passage for example in examples for passage in example.passages)
        layers = copy.deepcopy(self._untuned)
        head = ImpressionHead(self._states.width, len(TRAITS), len(self._names) - 1, self._recipe.half_words)
        head.to(self._states.device)
        if start is None:
            first = examples[:_STARTING_TEXTS]
            head.start_from(np.array([self._states.mean(layers, example.passages) for example in first]), first)
        else:
            adapters.apply_changes(layers, Encoder.of(start).changes)
            head.continue_from(Encoder.of(start).head)

        weights = {name: weight.requires_grad_() for name, weight in adapters.tunable(layers).items()}
        parameters = weights | dict(head.named_parameters())
        rates = dict.fromkeys(weights, self._recipe.encoder_rate) | head.rates()
        checkpoint = checkpoint_of(path)
        descend(parameters, _steps(examples), partial(self._loss, layers, head), rates, self._recipe.seed, checkpoint)

        untuned = adapters.tunable(self._untuned)
        changes = {name: (weight.detach() - untuned[name]).half().cpu() for name, weight in weights.items()}
        return Encoder(changes, head.state_dict()).tensors()

    def _loss(self, layers: Top, head: ImpressionHead, examples: Sequence[Example]) -> Tensor:
        states = self._states.tokens(layers, [passage for example in examples for passage in example.passages])
        return head.loss(states, examples, self._precisions)


def _steps(examples: Sequence[Example]) -> list[list[Example]]:
    steps: list[list[Example]] = []
    tokens = _STEP_TOKENS
    for example in examples:
        if tokens >= _STEP_TOKENS or len(steps[-1]) == _STEP_AUTHORS:
            steps.append([])
            tokens = 0
        steps[-1].append(example)
        tokens += example.tokens
    return steps
