"""Fine-tuning each member's adapters (LoRA) on its own augmented copies, with their ratings and real scores."""

import copy
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from random import Random

import numpy as np
import torch
from torch import Tensor, nn

from ..core.traits import TRAITS, Floats
from ..engines import adapters
from ..engines.encoder import Layer, Top
from ..scoring.windows import Passage
from .augmentation import drop_fields
from .corpora import Author, Corpus
from .encoder_tuning import Encoder
from .examples import Example, Examples, Span
from .folds import sample_of
from .impressions import ImpressionHead, precisions_of
from .optimise import descend
from .ratings import Ratings
from .recipe import Recipe
from .states import States
from .targets import Targets
from .work import PassageTensors, Tensors, Work, checkpoint_of, digest, once

_STARTING_AUTHORS = 1000  # to whom a head is fitted before the first step, if the encoder brings none
_SETTINGS = {
    *("seed", "tuned_layers", "rank", "epochs", "batch_size", "learning_rate", "half_words"),
    *("punctuation", "field_dropout", "windows_per_text", "member_authors", "window_tokens", "prompt"),
}


@dataclass(frozen=True)
class TunedMember:
    path: Path  # of its tensors in the work folder, whose name says all that it depends on
    adapters: Tensors
    top: Top  # its own layers, with the adapters merged in
    head: ImpressionHead


class AdapterTuning:
    """The members of one encoder."""

    def __init__(
        self,
        encoder: Encoder | None,
        encoder_key: object,
        upper: Top,
        states: States,
        corpora: Sequence[Corpus],
        ratings: Ratings,
        examples: Examples,
        recipe: Recipe,
        work: Work,
    ) -> None:
        """`upper` are the layers above `states`, as the backbone has them, and `encoder` what was changed in them."""
        self._encoder, self._states, self._corpora, self._recipe, self._work = encoder, states, corpora, recipe, work
        self._examples, self._precisions = examples, precisions_of(ratings)
        self._key = (encoder_key, states.identity, recipe.model_dump(include=_SETTINGS))
        upper = copy.deepcopy(upper)
        if encoder and encoder.changes:
            adapters.apply_changes(upper, encoder.changes)
        layers: list[Layer] = list(upper.layers)  # type: ignore[arg-type]
        shared = max(len(layers) - recipe.tuned_layers, 0)
        self._shared, self._untuned = Top(layers[:shared]), Top(layers[shared:])
        self._features: dict[str, PassageTensors] = {}

    def tuned(self, name: str, authors: Sequence[Author], targets: Targets) -> TunedMember:
        """The member reads its own sample of `authors`, who may include made-up ones."""
        traits = list(dict.fromkeys([*TRAITS, *targets.scales]))
        recipe = self._recipe
        chosen = sample_of(authors, f"{recipe.seed} {name}", recipe.author_share, recipe.member_authors)
        scores = {author: np.array([targets.standard(author, trait) for trait in traits]) for author in chosen}
        described = digest([(a.corpus, a.texts, a.demographics, scores[a].tolist()) for a in chosen])
        path = self._work.path("member", self._key, name, described)
        head = ImpressionHead(self._states.width, len(traits), len(self._corpora), self._recipe.half_words)

        tensors = Encoder.of(once(path, partial(self._tune, name, scores, head, path)))
        head.load_state_dict(tensors.head)
        top = copy.deepcopy(self._untuned)
        adapters.merge(top, tensors.changes)
        return TunedMember(path, tensors.changes, top, head)

    def features(self, members: Sequence[TunedMember], passages: Collection[Passage]) -> Floats:
        """[passages, members, hidden]: each window's mean state. The shared layers run once for all members."""
        path = self._work.path("features", [member.path.name for member in members])
        kept = self._features.setdefault(path.name, PassageTensors(path))
        self._states.add(passages)
        kept.fill(passages, partial(self._states.means, self._shared, [m.top for m in members]), "Reading as members")
        return torch.stack([kept[passage] for passage in passages]).numpy()

    def _copy(self, name: str, epoch: int, author: Author, scores: Floats) -> Example:
        recipe = self._recipe
        random = Random(f"{recipe.seed} {name} {epoch} {author.texts[0]}")
        given = drop_fields(author.demographics, recipe.field_dropout, random)
        example = self._examples.augmented(author, given, recipe.punctuation, recipe.windows_per_text, random)
        if not author.labels:
            return example
        return replace(example, spans=[*example.spans, Span("score", 0, example.tokens, example.words, scores)])

    def _tune(self, name: str, scores: dict[Author, Floats], head: ImpressionHead, path: Path) -> Tensors:
        recipe, random = self._recipe, Random(f"{self._recipe.seed} {name} steps")
        copies = [
            self._copy(name, epoch, author, scores[author])
            for epoch in range(recipe.epochs)
            for author in random.sample(list(scores), len(scores))
        ]
        self._states.add(passage for example in copies for passage in example.passages)

        seed, top = random.getrandbits(32), copy.deepcopy(self._untuned)
        layers = Top([*self._shared.layers, *top.layers])
        self._start(head.to(self._states.device), layers, copies[: min(len(scores), _STARTING_AUTHORS)])
        changes = _attach_adapters(top, recipe.rank, seed)
        steps = [copies[start : start + recipe.batch_size] for start in range(0, len(copies), recipe.batch_size)]
        rates = dict.fromkeys(changes, recipe.learning_rate) | head.rates()
        parameters = changes | dict(head.named_parameters())
        descend(parameters, steps, partial(self._loss, layers, head), rates, seed, checkpoint_of(path))
        return Encoder({key: change.detach().cpu() for key, change in changes.items()}, head.state_dict()).tensors()

    def _start(self, head: ImpressionHead, layers: Top, examples: Sequence[Example]) -> None:
        if self._encoder:
            head.continue_from(self._encoder.head)
        elif examples:
            head.start_from(np.array([self._states.mean(layers, each.passages) for each in examples]), examples)

    def _loss(self, layers: Top, head: ImpressionHead, examples: Sequence[Example]) -> Tensor:
        states = self._states.tokens(layers, [passage for example in examples for passage in example.passages])
        return head.loss(states, examples, self._precisions)


def _attach_adapters(top: Top, rank: int, seed: int) -> Tensors:
    """Give each adaptable weight a trainable low-rank change, which starts at zero."""
    generator = torch.Generator().manual_seed(seed)
    changes: Tensors = {}
    for name, linear in adapters.adaptable(top):
        rows, columns = linear.weight.shape
        down = nn.Parameter((torch.randn(rank, columns, generator=generator) / columns**0.5).to(linear.weight.device))
        up = nn.Parameter(linear.weight.new_zeros(rows, rank))
        linear.register_forward_hook(lambda _, inputs, output, d=down, u=up: output + inputs[0] @ d.T @ u.T)
        changes |= {f"{name}.down": down, f"{name}.up": up}
    return changes
