"""Fits a method to sets of authors, behind the `Trainer` interface that cross-validation uses."""

from collections.abc import Collection, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from ..core.errors import InklingError
from ..core.traits import Floats
from ..core.validation import Entry
from ..scoring.bundle import Member
from ..scoring.head import evidence
from ..training.corpora import Author, Corpus
from ..training.findings import Finding
from ..training.recipe import Recipe
from ..training.trainer import Trainer, Training
from ..training.views import View, clean_views, owners
from ..training.work import Work
from . import cache
from .catalogue import method_named, needing_research_extra
from .method import Sample, TrainingSet, word_windower
from .scorer import FittedMethod


def trainer_for(corpora: Sequence[Corpus], recipe: Recipe, work: Work) -> Trainer:
    if recipe.method != "ensemble":
        return MethodTrainer(corpora, recipe, work)
    from ..training.members import EnsembleTrainer

    return EnsembleTrainer(corpora, recipe, work)


class MethodTrainer(Trainer):
    def __init__(self, corpora: Sequence[Corpus], recipe: Recipe, work: Work) -> None:
        if len(corpora) > 1:
            names = " and ".join(corpus.name for corpus in corpora)
            raise InklingError(f"{recipe.method} learns from one kind of labels, but those of {names} differ.")
        with needing_research_extra():
            method = method_named(recipe.method).prepare(recipe, corpora[0].authors)
        self.method = method
        identity = cache.digest(recipe.method, method.settings, *method.tables.values())
        super().__init__(corpora, recipe, work, identity)
        self.members = [Member(name=recipe.method, kind=recipe.method, weight=1)]  # type: ignore[arg-type]
        self.per_author = method.per_author

        windower = word_windower(recipe.window_tokens)
        self.views = [view for author in self.authors for view in clean_views(author, windower, "none")]
        if method.per_author:
            # A single text can be scored only where it is all that its author wrote.
            has_several_texts = any(len(author.texts) > 1 for author in self.authors)
            extents = ("author",) if has_several_texts else ("author", "text")
            self.views = [view for view in self.views if view.extent in extents]
        windows = list(dict.fromkeys(window for view in self.views for window in view.windows))
        self._window_features = dict(zip(windows, cache.features(method, identity, windows), strict=True))

    def declared(self) -> dict[str, Any]:
        return {"prompt": "none", "explains": False, "per_author": self.per_author, "columns": self.method.columns}

    def logits(self, member: Member, training: Training, views: Sequence[View]) -> tuple[Floats, Floats]:
        logits = self._fit(training.authors).logits(self._samples(views), self._strengths(views))
        resemblance = np.ones((len(views), 1))  # a method learns from one corpus, so from one kind of writing
        return logits, resemblance

    def save(self, training: Training, folder: Path) -> None:
        is_everyone = len(training.authors) == len(self.authors)
        model = self._fitted_to_all if is_everyone else self._fit(training.authors)
        model.save(folder / self.members[0].name)

    def findings(self) -> list[Finding]:
        if not self.method.feature_names:
            return []
        return self.method.findings(self._fitted_to_all.weights, list(self.corpora[0].binary))

    @cached_property
    def _fitted_to_all(self) -> FittedMethod:
        return self._fit(set(self.authors))

    def _samples(self, views: Sequence[View]) -> list[Sample]:
        samples = []
        for view in views:
            rows = zip(view.author.texts, view.author.others, strict=True)
            entries = [Entry(text, view.demographics, other) for text, other in rows]
            window_features = np.array([self._window_features[window] for window in view.windows])
            samples.append(Sample(entries, view.windows, window_features))
        return samples

    def _strengths(self, views: Sequence[View]) -> list[float]:
        return [evidence(view.words, self.recipe.half_words) for view in views]

    def _fit(self, authors: Collection[Author]) -> FittedMethod:
        # An author may have two views. The later one, which this keeps, has the demographics.
        views = list({view.author: view for view in self.whole(authors)}.values())
        targets = self.targets(authors)
        training_set = TrainingSet(
            samples=self._samples(views),
            targets=targets.of([view.author for view in views]),
            binary=[self.corpora[0].binary[trait] for trait in targets.scales],
            groups=owners(views),
            recipe=self.recipe,
        )
        # Predictions are multiplied by their strength, which must leave a training author of usual length unshrunk.
        unit = targets.unit / np.mean(self._strengths(views))
        return FittedMethod(self.method, self.method.fit(training_set), {"bias": targets.bias, "unit": unit})
