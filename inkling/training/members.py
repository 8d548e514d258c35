"""Fitting the members of an ensemble to a set of authors."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from random import Random
from typing import Any

import numpy as np

from ..core.traits import TRAITS, Floats
from ..engines.backbone import Checkpoint, fetch, pinned
from ..engines.encoder import best_device
from ..scoring.bundle import Backbone, Member
from ..scoring.windows import Windower
from .corpora import Author, Corpus
from .fitting import Fitted
from .folds import sample_of
from .full_tuning import FullTuning
from .heads import Knowledge, fit_head, view_logits
from .layer_tuning import LayerTuning, TunedLayers
from .ratings import Ratings, digest_of, made_up_ratings, ratings_of
from .recipe import Recipe
from .targets import Targets
from .trainer import Trainer, Training
from .views import View, clean_views
from .vocabulary import NgramFeatures, fit_vocabulary
from .work import Work, checkpoint_of

_LIKE_A_CORPUS = {"reaction"}  # made-up texts of these kinds are no examples of other writing
_GATE_STRIDE = 8  # one made-up text in so many shows the gate what other writing is like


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
        checkpoint = Checkpoint.load(folder, recipe.layers)
        layers = checkpoint.model.config.num_hidden_layers
        backbone = Backbone(
            **pinned(recipe.backbone, folder),
            digest=checkpoint.digest(),
            layers=layers,
            tuned_layers=min(recipe.tuned_layers, layers),
        )
        checkpoint.model.to(best_device())
        windower = Windower(checkpoint.tokenizer(), recipe.window_tokens)

        self.ratings: Ratings = {}
        if recipe.encoder == "ratings":
            self.ratings = made_up_ratings(len(corpora))
            self.made_up, self.general = list(self.ratings), True
            for corpus in corpora:
                self.ratings |= ratings_of(corpus)

        self.tuning: FullTuning | LayerTuning
        if recipe.tuning == "full":
            self.tuning = FullTuning(checkpoint, windower, recipe)
        else:
            self.tuning = LayerTuning(checkpoint, backbone, windower, corpora, self.ratings, recipe, work)
            self.inherited_marks = self.tuning.inherited_marks

        super().__init__(corpora, recipe, work, (backbone, checkpoint.digest(), digest_of(self.ratings)))
        self.members = members_of(recipe)
        self.views = [
            view
            for author in self.authors
            for view in clean_views(author, windower, recipe.prompt, rereading=author in self.sample)
        ]
        others = [author for author in self.made_up if author.key[0] not in _LIKE_A_CORPUS][::_GATE_STRIDE]
        self._other_writing = [View.of(a, "author", {}, "none", windower.cut(a.texts[0])) for a in others]

    def declared(self) -> dict[str, Any]:
        backbone = self.tuning.backbone if isinstance(self.tuning, LayerTuning) else None
        return {"prompt": self.recipe.prompt, "backbone": backbone, "general": self.general}

    def logits(self, member: Member, training: Training, views: Sequence[View]) -> tuple[Floats, Floats]:
        fitted = self.fit(member, training)
        return view_logits(fitted.head, views, fitted.featurise, self.recipe.half_words)

    def save(self, training: Training, folder: Path) -> None:
        for member in self.members:
            self.fit(member, training).save(folder / member.name)
        if isinstance(self.tuning, LayerTuning):
            self.layers(self.tuning, training).save_encoder(folder)

    def layers(self, tuning: LayerTuning, training: Training) -> TunedLayers:
        names = [member.name for member in self.members if member.kind == "deberta"]
        return tuning.tuned(training, names, self.targets(training.tuned))

    def fit(self, member: Member, training: Training) -> Fitted:
        if member.kind == "ngrams":
            return self._fit_ngrams(training)
        seed = f"{self.recipe.seed} {member.name}"
        authors = set(sample_of([a for a in self.authors if a in training.authors], seed, self.recipe.author_share))
        targets = self.targets(training.authors)
        if isinstance(self.tuning, FullTuning):
            checkpoint = checkpoint_of(self.path("held-out", member, training))
            return self.tuning.fit(self.whole(authors), targets, Random(seed).getrandbits(32), checkpoint)

        layers = self.layers(self.tuning, training)
        featurise = partial(layers.features, member.name)
        if layers.encoder is None:
            views, known = self.whole(authors), Knowledge()
        else:
            # A tuned encoder has learned to see past the prompt, so its heads need only the texts without one.
            views = self._unprompted(authors & self.sample)
            known = replace(self._knowledge(views, targets), impressions=layers.members[member.name].impressions)
        head = fit_head(views, featurise, targets, self.recipe, len(self.corpora), known)
        return Fitted(head, featurise, partial(layers.save_adapters, member.name))

    def _fit_ngrams(self, training: Training) -> Fitted:
        views, targets = self._unprompted(training.authors), self.targets(training.authors)
        vocabulary = fit_vocabulary(views)
        featurise = NgramFeatures(vocabulary)
        head = fit_head(views, featurise, targets, self.recipe, len(self.corpora), self._knowledge(views, targets))
        return Fitted(head, featurise, vocabulary.save)

    def _unprompted(self, authors: Collection[Author]) -> list[View]:
        """Each author whole and once, with their demographics as numbers alone."""
        views = [view for view in self.whole(authors) if not view.demographics]
        return [replace(view, demographics=view.author.demographics) for view in views]

    def _knowledge(self, views: Sequence[View], targets: Targets) -> Knowledge:
        ratings = {
            view.author: np.array([rating.values[list(TRAITS).index(trait)] for trait in targets.scales])
            for view in views
            for rating in self.ratings.get(view.author, [])
            if rating.level == "author"
        }
        return Knowledge(ratings=ratings, other_writing=self._other_writing)
