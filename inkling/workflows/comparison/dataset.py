"""Holds what all methods of a comparison share: the rows, their labels and their folds."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from random import Random

import numpy as np
from numpy.typing import NDArray

from ...core.errors import InklingError
from ...core.traits import Floats
from ...training.corpora import Author, Corpus, load_corpora
from ...training.folds import assign_folds
from ...training.recipe import Recipe
from ...training.targets import Targets


@dataclass(frozen=True, eq=False)
class Dataset:
    corpus: Corpus
    fold_of: dict[Author, int]
    folds: int
    scales: dict[str, tuple[float, float]]
    by_author: bool  # whether an author's texts are pooled

    @classmethod
    def load(
        cls, paths: list[Path], gold: Path | None, recipe: Recipe, by_author: bool, shuffle: bool = False
    ) -> "Dataset":
        """With `shuffle`, the labels are permuted among the authors, which shows what chance gives."""
        corpus, *others = load_corpora(paths, gold, recipe, types=True)
        if others:
            raise InklingError(f"The labels of {corpus.name} and {others[0].name} differ. Compare on each by itself.")
        if shuffle:
            shuffled = Random(recipe.seed).sample([author.labels for author in corpus.authors], len(corpus.authors))
            authors = [replace(author, labels=labels) for author, labels in zip(corpus.authors, shuffled, strict=True)]
            corpus = replace(corpus, authors=authors)
        fold_of = assign_folds(corpus.authors, recipe.folds, recipe.seed)
        return cls(corpus, fold_of, recipe.folds, corpus.bounds, by_author)

    @property
    def traits(self) -> list[str]:
        return list(self.corpus.binary)

    @cached_property
    def row_authors(self) -> list[Author]:
        """List the author of each row. A row is one text."""
        return [author for author in self.corpus.authors for _ in author.texts]

    @cached_property
    def row_folds(self) -> NDArray[np.intp]:
        """Return the fold in which each row is held out: [rows]."""
        return np.array([self.fold_of[author] for author in self.row_authors])

    @cached_property
    def labels(self) -> Floats:
        """Return each row's labels: [rows, traits]."""
        return self._labels_of(self.row_authors)

    @cached_property
    def targets(self) -> list[Targets]:
        """Return, for each fold, how its training authors' labels are standardised."""
        return [Targets(authors, [self.corpus]) for authors in self._training_authors]

    @cached_property
    def training_means(self) -> Floats:
        """Return the mean label of the authors that each row's model learns from: [rows, traits]."""
        by_fold = np.array([self._labels_of(authors).mean(axis=0) for authors in self._training_authors])
        return by_fold[self.row_folds]

    @cached_property
    def training_deviations(self) -> Floats:
        """Return the standard deviations that go with `training_means`: [rows, traits]."""
        by_fold = np.array([self._labels_of(authors).std(axis=0) for authors in self._training_authors])
        return by_fold[self.row_folds]

    @cached_property
    def _training_authors(self) -> list[list[Author]]:
        return [
            [author for author in self.corpus.authors if self.fold_of[author] != fold] for fold in range(self.folds)
        ]

    def _labels_of(self, authors: list[Author]) -> Floats:
        return np.array([[author.labels[trait] for trait in self.traits] for author in authors])
