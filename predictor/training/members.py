"""Fitting the members of an ensemble to a set of authors."""

from collections.abc import Collection, Sequence
from functools import cached_property, partial
from pathlib import Path
from random import Random
from typing import Any

from ..scoring.backbone import Checkpoint, fetch, pinned
from ..scoring.bundle import Backbone, Member
from ..scoring.encoder import best_device
from ..scoring.traits import Floats
from ..scoring.windows import Windower
from .adapter_tuning import AdapterTuning
from .corpora import Author, Corpus
from .fitting import Fitted, Lesson
from .full_tuning import FullTuning
from .heads import fit_head, view_logits
from .recipe import Recipe
from .trainer import Trainer
from .views import View, clean_views, draw_copies
from .vocabulary import fit_vocabulary, ngram_features
from .work import Work


def members_of(recipe: Recipe) -> list[Member]:
    weight, whole = (1 - recipe.ngram_weight) / recipe.members, recipe.tuning == "full"
    members = [
        Member(name=f"member-{n + 1}", kind="deberta", weight=weight, checkpoint=whole) for n in range(recipe.members)
    ]
    if recipe.ngram_weight:
        members.append(Member(name="ngrams", kind="ngrams", weight=recipe.ngram_weight))
    return members


class EnsembleTrainer(Trainer):
    def __init__(self, corpora: Sequence[Corpus], recipe: Recipe, work: Work) -> None:
        folder = fetch(recipe.backbone, recipe.revision)
        self._checkpoint = Checkpoint.load(folder, recipe.layers)
        layers = self._checkpoint.model.config.num_hidden_layers
        self.backbone = Backbone(
            **pinned(recipe.backbone, folder),
            digest=self._checkpoint.digest(),
            layers=layers,
            tuned_layers=min(recipe.tuned_layers, layers),
        )
        super().__init__(corpora, recipe, work, self.backbone)
        self.members = members_of(recipe)
        self._checkpoint.model.to(best_device())
        self._windower = Windower(self._checkpoint.tokenizer(), recipe.window_tokens)
        self.views = [view for author in self.authors for view in clean_views(author, self._windower, recipe.prompt)]

    @cached_property
    def _copies(self) -> dict[str, list[list[View]]]:
        names = [member.name for member in self.members if member.kind == "deberta"]
        return {name: draw_copies(self.authors, self._windower, self.recipe, name) for name in names}

    @cached_property
    def tuning(self) -> AdapterTuning | FullTuning:
        if self.recipe.tuning == "full":
            return FullTuning(self._checkpoint, self._windower, self.recipe)
        tuning = AdapterTuning(self._checkpoint, self.backbone, self._windower, self.recipe, self.work)
        tuning.prepare(self.views, self._copies)
        return tuning

    def declared(self) -> dict[str, Any]:
        return {"prompt": self.recipe.prompt, "backbone": self.backbone if self.recipe.tuning == "adapters" else None}

    def logits(self, member: Member, authors: Collection[Author], views: Sequence[View]) -> Floats:
        fitted = self.fit(member, authors)
        return view_logits(fitted.head, views, fitted.featurise, self.recipe.half_words)

    def save(self, member: Member, authors: Collection[Author], folder: Path) -> None:
        self.fit(member, authors).save(folder)

    def fit(self, member: Member, authors: Collection[Author]) -> Fitted:
        if member.kind == "ngrams":
            return self._fit_ngrams(authors)
        random = Random(f"{self.recipe.seed} {member.name} authors")
        own: set[Author] = set()
        for corpus in self.corpora:
            offered = [author for author in corpus.authors if author in authors]
            own.update(random.sample(offered, round(self.recipe.author_share * len(offered))))
        copies = [[view for view in epoch if view.author in own] for epoch in self._copies[member.name]]
        seed, checkpoint = random.getrandbits(32), self.path("checkpoint", member, authors)
        return self.tuning.fit(Lesson(self.whole(own), copies, self.targets(authors), seed, checkpoint))

    def _fit_ngrams(self, authors: Collection[Author]) -> Fitted:
        views = self.whole(authors)
        vocabulary = fit_vocabulary(views)
        featurise = partial(ngram_features, vocabulary)
        return Fitted(fit_head(views, featurise, self.targets(authors), self.recipe), featurise, vocabulary.save)
