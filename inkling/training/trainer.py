"""What cross-validation, `train` and `compare` need of the ensemble and of every other method."""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..core.traits import Floats
from ..scoring.bundle import Member
from .corpora import Author, Corpus
from .findings import Finding
from .folds import sample_of
from .recipe import Recipe
from .targets import Targets
from .views import View
from .work import Work


@dataclass(frozen=True)
class Training:
    """The authors from whom one model is made. Nothing about any other author reaches it."""

    authors: frozenset[Author]
    tuned: frozenset[Author]  # those of them on whom the DeBERTa layers are fine-tuned
    earlier: tuple[frozenset[Author], ...] = ()  # parts of `tuned`, from whose encoders its own starts

    @classmethod
    def on(cls, authors: Collection[Author]) -> "Training":
        return cls(frozenset(authors), frozenset(authors))


class Trainer(ABC):
    """Holds what all folds share. None of that depends on a label."""

    members: list[Member]
    views: list[View]
    per_author = False
    general = False  # whether it has a head for writing that is like none of its corpora
    inherited_marks: Collection[str] = ()  # of the authors whom the model that it builds on learned from
    made_up: Sequence[Author] = ()  # the writers of any made-up texts that it learns from

    def __init__(self, corpora: Sequence[Corpus], recipe: Recipe, work: Work, resources: object) -> None:
        self.corpora, self.recipe, self.work = corpora, recipe, work
        self.authors = [author for corpus in corpora for author in corpus.authors]
        self.sample = frozenset(sample_of(self.authors, f"{recipe.seed} sample", most=recipe.sample_authors))
        data = [
            (author.corpus, author.texts, author.demographics, author.labels, author.others) for author in self.authors
        ]
        self._identity = hashlib.sha256(repr((recipe, resources, data)).encode()).hexdigest()

    @abstractmethod
    def logits(self, member: Member, training: Training, views: Sequence[View]) -> tuple[Floats, Floats]:
        """From the fitted `member`: the logits [views, traits], and each view's resemblance [views, kinds]."""

    @abstractmethod
    def save(self, training: Training, folder: Path) -> None:
        """Fit the members, and write their folders into the bundle's."""

    @abstractmethod
    def declared(self) -> dict[str, Any]:
        """Its own part of the manifest."""

    def findings(self) -> list[Finding]:
        """What it goes by, when it is fitted to all authors."""
        return []

    def path(self, kind: str, member: Member, training: Training) -> Path:
        """Where to keep something that came of fitting `member`."""
        uses = [(author in training.authors, author in training.tuned) for author in self.authors]
        views = [(view.prompt, view.words) for view in self.views]
        return self.work.path(kind, self._identity, member.name, uses, views)

    def targets(self, authors: Collection[Author]) -> Targets:
        """A corpus that is left out whole keeps its own mean and standard deviation, which are only its units."""
        present = {author.corpus for author in authors}
        return Targets([a for a in self.authors if a in authors or a.corpus not in present], self.corpora)

    def whole(self, authors: Collection[Author]) -> list[View]:
        return [view for view in self.views if view.extent == "author" and view.author in authors]
