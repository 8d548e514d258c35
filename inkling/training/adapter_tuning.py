"""Fine-tuning each member's adapters (LoRA) on its own augmented copies, with their ratings and real scores."""

import copy
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from random import Random
from typing import cast

import numpy as np
import torch
from torch import nn

from ..core.traits import TRAITS, Floats
from ..engines import adapters
from ..engines.encoder import Layer, Top
from ..scoring.windows import Passage
from .augmentation import drop_fields
from .corpora import Author
from .examples import Example, Span
from .folds import sample_of
from .impressions import ImpressionHead, Impressions
from .optimise import descend
from .targets import Targets
from .tuning_setup import Tuned, TuningSetup
from .work import PassageTensors, Tensors, checkpoint_of, digest, once

_SETTINGS = {
    *("seed", "tuned_layers", "rank", "epochs", "batch_size", "learning_rate", "half_words"),
    *("punctuation", "field_dropout", "windows_per_text", "member_authors", "window_tokens", "prompt"),
}


@dataclass(frozen=True)
class TunedMember:
    path: Path  # of its tensors in the work folder, whose name says all that it depends on
    adapters: Tensors
    top: Top  # its own layers, with the adapters merged in
    impressions: Impressions


class AdapterTuning:
    """The members of one encoder."""

    def __init__(self, setup: TuningSetup, encoder: Tuned | None, encoder_key: str) -> None:
        """`encoder` holds what its own tuning changed in the upper layers, and `encoder_key` identifies that."""
        self._setup, self._recipe, self._encoder = setup, setup.recipe, encoder
        self._key = (encoder_key, setup.states.identity, setup.recipe.model_dump(include=_SETTINGS))
        upper = copy.deepcopy(setup.upper)
        if encoder and encoder.changes:
            adapters.apply_changes(upper, encoder.changes)
        layers = cast(list[Layer], list(upper.layers))
        shared = max(len(layers) - setup.recipe.tuned_layers, 0)
        self._shared, self._untuned = Top(layers[:shared]), Top(layers[shared:])
        self._features: dict[Path, PassageTensors] = {}

    def tuned(self, name: str, authors: Sequence[Author], targets: Targets) -> TunedMember:
        """The member reads its own sample of `authors`, who may include made-up ones."""
        recipe, traits = self._recipe, list(dict.fromkeys([*TRAITS, *targets.scales]))
        chosen = sample_of(authors, f"{recipe.seed} {name}", recipe.author_share, recipe.member_authors)
        scores = {author: np.array([targets.standard(author, trait) for trait in traits]) for author in chosen}
        described = digest([(a.corpus, a.texts, a.demographics, scores[a].tolist()) for a in chosen])
        path = self._setup.work.path("member", self._key, name, described)

        head = self._setup.new_head(len(traits))
        tuned = Tuned.of(once(path, partial(self._tune, name, scores, head, path)))
        head.load_state_dict(tuned.head)
        top = copy.deepcopy(self._untuned)
        adapters.merge(top, tuned.changes)
        return TunedMember(path, tuned.changes, top, head.impressions([traits.index(t) for t in targets.scales]))

    def features(self, members: Sequence[TunedMember], passages: Collection[Passage]) -> Floats:
        """[passages, members, hidden]: each window's mean state. The shared layers run once for all members."""
        states = self._setup.states
        path = self._setup.work.path("features", [member.path.name for member in members])
        kept = self._features.setdefault(path, PassageTensors(path))
        states.add(passages)
        kept.fill(passages, partial(states.means, self._shared, [m.top for m in members]), "Reading as members")
        return torch.stack([kept[passage] for passage in passages]).numpy()

    def _copy(self, name: str, epoch: int, author: Author, scores: Floats) -> Example:
        recipe = self._recipe
        random = Random(f"{recipe.seed} {name} {epoch} {author.texts[0]}")
        given = drop_fields(author.demographics, recipe.field_dropout, random)
        example = self._setup.examples.augmented(author, given, recipe.punctuation, recipe.windows_per_text, random)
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
        self._setup.states.add(passage for example in copies for passage in example.passages)

        seed, top = random.getrandbits(32), copy.deepcopy(self._untuned)
        layers = Top(cast(list[Layer], [*self._shared.layers, *top.layers]))
        if self._encoder:
            head.continue_from(self._encoder.head)
        else:
            self._setup.start_head(head, layers, copies[: len(scores)])
        changes = _attach_adapters(top, recipe.rank, seed)
        parameters = changes | dict(head.named_parameters())
        rates = dict.fromkeys(changes, recipe.learning_rate) | head.rates()
        steps = [copies[start : start + recipe.batch_size] for start in range(0, len(copies), recipe.batch_size)]
        descend(parameters, steps, partial(self._setup.loss, layers, head), rates, seed, checkpoint_of(path))
        return Tuned({key: change.detach().cpu() for key, change in changes.items()}, head.state_dict()).tensors()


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
