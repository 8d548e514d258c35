"""Fitting a method to a set of authors."""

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
from .catalogue import method_named, needing_research
from .method import Sample, Task, word_windower
from .scorer import Model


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
        with needing_research():
            self.method = method = method_named(recipe.method).prepare(recipe, corpora[0].authors)
        identity = cache.digest(recipe.method, method.settings, *method.tables.values())
        super().__init__(corpora, recipe, work, identity)
        self.members = [Member(name=recipe.method, kind=recipe.method, weight=1)]  # type: ignore[arg-type]
        self.per_author = method.per_author

        windower = word_windower(recipe.window_tokens)
        self.views = [view for author in self.authors for view in clean_views(author, windower, "none")]
        if method.per_author:
            has_several = any(len(author.texts) > 1 for author in self.authors)
            self.views = [v for v in self.views if v.extent == "author" or (v.extent == "text" and not has_several)]
        windows = list(dict.fromkeys(window for view in self.views for window in view.windows))
        self._read = dict(zip(windows, cache.features(method, identity, windows), strict=True))

    def declared(self) -> dict[str, Any]:
        return {"prompt": "none", "explains": False, "per_author": self.per_author, "columns": self.method.columns}

    def logits(self, member: Member, training: Training, views: Sequence[View]) -> tuple[Floats, Floats]:
        logits = self._fit(training.authors).logits([*map(self._sample, views)], [*map(self._strength, views)])
        return logits, np.ones((len(views), 1))

    def save(self, training: Training, folder: Path) -> None:
        is_everyone = len(training.authors) == len(self.authors)
        (self._of_all if is_everyone else self._fit(training.authors)).save(folder / self.members[0].name)

    def findings(self) -> list[Finding]:
        return self.method.findings(self._of_all.weights, list(self.corpora[0].binary)) if self.method.names else []

    @cached_property
    def _of_all(self) -> Model:
        return self._fit(set(self.authors))

    def _sample(self, view: View) -> Sample:
        author = view.author
        entries = [
            Entry(text, view.demographics, other) for text, other in zip(author.texts, author.others, strict=True)
        ]
        return Sample(entries, view.windows, np.array([self._read[window] for window in view.windows]))

    def _strength(self, view: View) -> float:
        return evidence(view.words, self.recipe.half_words)

    def _fit(self, authors: Collection[Author]) -> Model:
        # Of an author's two views, the later is the one with demographics.
        views = list({view.author: view for view in self.whole(authors)}.values())
        targets = self.targets(authors)
        binary = [self.corpora[0].binary[trait] for trait in targets.scales]
        task = Task(
            [*map(self._sample, views)], targets.of([v.author for v in views]), binary, owners(views), self.recipe
        )
        unit = targets.unit / np.mean([*map(self._strength, views)])
        return Model(self.method, self.method.fit(task), {"bias": targets.bias, "unit": unit})
