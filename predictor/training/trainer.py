"""What cross-validation, `train` and `compare` need of the ensemble and of every other method."""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..scoring.bundle import Member
from ..scoring.traits import Floats
from .corpora import Author, Corpus
from .recipe import Recipe
from .targets import Targets
from .views import View
from .work import Work

if TYPE_CHECKING:
    from ..methods.method import Finding


class Trainer(ABC):
    """Holds what all folds share. None of that depends on a label."""

    members: list[Member]
    views: list[View]
    per_author = False

    def __init__(self, corpora: Sequence[Corpus], recipe: Recipe, work: Work, resources: object) -> None:
        self.corpora, self.recipe, self.work = corpora, recipe, work
        self.authors = [author for corpus in corpora for author in corpus.authors]
        data = [(each.corpus, each.texts, each.demographics, each.labels, each.others) for each in self.authors]
        self._identity = hashlib.sha256(repr((recipe, resources, data)).encode()).hexdigest()

    @abstractmethod
    def logits(self, member: Member, authors: Collection[Author], views: Sequence[View]) -> Floats:
        """[views, traits], from `member` fitted to `authors`. Nothing about any other author reaches it."""

    @abstractmethod
    def save(self, member: Member, authors: Collection[Author], folder: Path) -> None:
        """Fit it, and write its folder."""

    @abstractmethod
    def declared(self) -> dict[str, Any]:
        """Its own part of the manifest."""

    def findings(self) -> list["Finding"]:
        """What it goes by, when it is fitted to all authors."""
        return []

    def path(self, kind: str, member: Member, authors: Collection[Author]) -> Path:
        """Where to keep something that came of fitting `member` to `authors`."""
        return self.work.path(kind, self._identity, member.name, [author in authors for author in self.authors])

    def targets(self, authors: Collection[Author]) -> Targets:
        return Targets([author for author in self.authors if author in authors], self.corpora, self.recipe.all_scales())

    def whole(self, authors: Collection[Author]) -> list[View]:
        return [view for view in self.views if view.extent == "author" and view.author in authors]
