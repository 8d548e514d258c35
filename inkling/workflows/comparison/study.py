"""What all methods of a comparison share: the rows, their labels and their folds."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from random import Random

import numpy as np

from ...core.errors import InklingError
from ...core.traits import Floats
from ...training.corpora import Author, Corpus, load_corpora
from ...training.folds import assign_folds
from ...training.recipe import Recipe
from ...training.targets import Targets


@dataclass(frozen=True, eq=False)
class Study:
    corpus: Corpus
    fold_of: dict[Author, int]
    folds: int
    scales: dict[str, tuple[float, float]]
    by_author: bool

    @classmethod
    def load(
        cls, paths: list[Path], gold: Path | None, recipe: Recipe, by_author: bool, shuffle: bool = False
    ) -> "Study":
        corpus, *others = load_corpora(paths, gold, recipe, types=True)
        if others:
            raise InklingError(f"The labels of {corpus.name} and {others[0].name} differ. Compare on each by itself.")
        if shuffle:
            labels = Random(recipe.seed).sample([author.labels for author in corpus.authors], len(corpus.authors))
            corpus = replace(
                corpus, authors=[replace(a, labels=own) for a, own in zip(corpus.authors, labels, strict=True)]
            )
        return cls(
            corpus,
            assign_folds(corpus.authors, recipe.folds, recipe.seed),
            recipe.folds,
            corpus.bounds,
            by_author,
        )

    @property
    def traits(self) -> list[str]:
        return list(self.corpus.binary)

    @cached_property
    def rows(self) -> list[Author]:
        """Each text's author."""
        return [author for author in self.corpus.authors for _ in author.texts]

    @cached_property
    def labels(self) -> Floats:
        """[rows, traits]"""
        return np.array([[author.labels[trait] for trait in self.traits] for author in self.rows])

    @cached_property
    def _training(self) -> list[list[Author]]:
        return [
            [author for author in self.corpus.authors if self.fold_of[author] != fold] for fold in range(self.folds)
        ]

    @cached_property
    def targets(self) -> list[Targets]:
        """For each fold."""
        return [Targets(authors, [self.corpus]) for authors in self._training]

    @cached_property
    def norms(self) -> tuple[Floats, Floats]:
        """[rows, traits] each: the mean and the standard deviation of the labels that a row's fold learns from."""
        labels = [np.array([[author.labels[t] for t in self.traits] for author in own]) for own in self._training]
        folds = [self.fold_of[author] for author in self.rows]
        return np.array([own.mean(axis=0) for own in labels])[folds], np.array([own.std(axis=0) for own in labels])[
            folds
        ]
