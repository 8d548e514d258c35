"""Fitting the members of a recipe to a set of authors."""

import copy
import hashlib
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from random import Random

import numpy as np
import torch
from safetensors.torch import save_file

from ..scoring import adapters
from ..scoring.backbone import Checkpoint, fetch
from ..scoring.bundle import Backbone, Member
from ..scoring.encoder import best_device, split
from ..scoring.head import Head
from ..scoring.ngrams import Vocabulary
from ..scoring.traits import Floats
from ..scoring.windows import Windower
from .corpora import Author, Corpus
from .finetune import finetune
from .heads import Featurise, fit_head
from .recipe import Recipe
from .states import States
from .targets import Targets
from .views import Piece, View, augmented_view, clean_views, pooling
from .vocabulary import fit_vocabulary, ngram_features
from .work import Tensors, Work, once


@dataclass(frozen=True)
class Fitted:
    head: Head
    featurise: Featurise
    weights: Tensors | Vocabulary

    def save(self, folder: Path) -> None:
        folder.mkdir()
        self.head.save(folder)
        if isinstance(self.weights, Vocabulary):
            self.weights.save(folder)
        else:
            save_file(self.weights, folder / adapters.ADAPTERS_FILE)


def members_of(recipe: Recipe) -> list[Member]:
    weight = (1 - recipe.ngram_weight) / recipe.members
    members = [Member(name=f"member-{n + 1}", kind="deberta", weight=weight) for n in range(recipe.members)]
    if recipe.ngram_weight:
        members.append(Member(name="ngrams", kind="ngrams", weight=recipe.ngram_weight))
    return members


class Trainer:
    """Holds what all folds share. None of that depends on a label."""

    def __init__(self, corpora: Sequence[Corpus], recipe: Recipe, work: Work) -> None:
        self.corpora, self.recipe, self.work = corpora, recipe, work
        self.authors = [author for corpus in corpora for author in corpus.authors]

        folder = fetch(recipe.backbone, recipe.revision)
        checkpoint = Checkpoint.load(folder, recipe.layers)
        is_local = Path(recipe.backbone).is_dir()
        layers = checkpoint.model.config.num_hidden_layers
        self.backbone = Backbone(
            source=str(folder.resolve()) if is_local else recipe.backbone,
            revision=None if is_local else folder.name,  # the hub's cache names a snapshot by its commit
            digest=checkpoint.digest(),
            layers=layers,
            tuned_layers=min(recipe.tuned_layers, layers),
        )
        trunk, self._untuned = split(checkpoint.model.to(best_device()), self.backbone.tuned_layers)
        self._windower = Windower(checkpoint.tokenizer(), recipe.window_tokens)
        self._states = States(trunk, repr(self.backbone), self._windower, work)

        self.views = [view for author in self.authors for view in clean_views(author, self._windower)]
        self._states.add(pooling(self.views)[0], "Reading the texts")
        self._whole = [view for view in self.views if view.extent == "author"]
        self._features = self._read_untuned(pooling(self._whole)[0])
        self._copies = {m.name: self._draw_copies(m) for m in members_of(recipe) if m.kind == "deberta"}

        data = [(author.corpus, author.texts, author.demographics, author.labels) for author in self.authors]
        self._identity = hashlib.sha256(repr((recipe, self.backbone, data)).encode()).hexdigest()

    def _read_untuned(self, pieces: list[Piece]) -> dict[Piece, Floats]:
        def read() -> Tensors:
            return {"features": torch.from_numpy(self._states.features(self._untuned, pieces, "Untuned features"))}

        features = once(self.work.path("untuned", self.backbone, pieces), read)["features"]
        return dict(zip(pieces, features.numpy(), strict=True))

    def untuned_features(self, pieces: Sequence[Piece]) -> Floats:
        return np.array([self._features[piece] for piece in pieces])

    def _draw_copies(self, member: Member) -> list[View]:
        """Every epoch's augmented copy of every author, in the order of training."""
        random = Random(f"{self.recipe.seed} {member.name} copies")
        copies = [
            augmented_view(author, self._windower, self.recipe, random)
            for _ in range(self.recipe.epochs)
            for author in random.sample(self.authors, len(self.authors))
        ]
        self._states.add(pooling(copies)[0], f"Reading the copies for {member.name}")
        return copies

    def path(self, kind: str, member: Member, authors: Collection[Author]) -> Path:
        """Where to keep something that came of fitting `member` to `authors`."""
        return self.work.path(kind, self._identity, member.name, [author in authors for author in self.authors])

    def targets(self, authors: Collection[Author]) -> Targets:
        return Targets([author for author in self.authors if author in authors], self.corpora, self.recipe.all_scales())

    def fit(self, member: Member, authors: Collection[Author]) -> Fitted:
        """Nothing about any other author reaches the member."""
        fit = self._fit_ngrams if member.kind == "ngrams" else partial(self._fit_deberta, member)
        return fit(authors)

    def _fit_ngrams(self, authors: Collection[Author]) -> Fitted:
        views = [view for view in self._whole if view.author in authors]
        vocabulary = fit_vocabulary(views)
        featurise = partial(ngram_features, vocabulary)
        return Fitted(fit_head(views, featurise, self.targets(authors), self.recipe.half_words), featurise, vocabulary)

    def _fit_deberta(self, member: Member, authors: Collection[Author]) -> Fitted:
        recipe, targets = self.recipe, self.targets(authors)
        random = Random(f"{recipe.seed} {member.name} authors")
        own: set[Author] = set()
        for corpus in self.corpora:
            offered = [author for author in corpus.authors if author in authors]
            own.update(random.sample(offered, round(recipe.author_share * len(offered))))

        views = [view for view in self._whole if view.author in own]
        head = fit_head(views, self.untuned_features, targets, recipe.half_words)
        copies = [view for view in self._copies[member.name] if view.author in own]
        seed, checkpoint = random.getrandbits(32), self.path("checkpoint", member, authors)
        tuned = once(
            self.path("adapters", member, authors),
            lambda: finetune(self._untuned, head, copies, self._states, targets, recipe, seed, checkpoint),
        )
        top = copy.deepcopy(self._untuned)
        adapters.merge(top, tuned)
        return Fitted(head, lambda pieces: self._states.features(top, pieces, "Scoring held-out authors"), tuned)
