"""Splitting by author."""

from collections.abc import Hashable, Sequence
from random import Random

from scipy.cluster.hierarchy import DisjointSet

from ..scoring.errors import InklingError
from ..scoring.text import marks_of
from .corpora import Author


def assign_folds(authors: Sequence[Author], folds: int, seed: int) -> dict[Author, int]:
    """Each corpus is dealt out evenly. Authors with the same name, or with a text in common, stay together."""
    linked = DisjointSet(authors)
    owners: dict[Hashable, Author] = {}
    for author in authors:
        for mark in (author.key, *sorted(marks_of(author.texts))):
            linked.merge(author, owners.setdefault(mark, author))

    groups: dict[Author, list[Author]] = {}
    for author in authors:
        groups.setdefault(linked[author], []).append(author)
    # Drawn per group, so that the first corpus has the same folds whatever others join it.
    order = sorted(groups.values(), key=lambda g: (g[0].corpus, Random(f"{seed} {g[0].texts[0]}").random()))
    fold_of = {author: place % folds for place, group in enumerate(order) for author in group}

    for corpus in {author.corpus for author in authors}:
        if len({fold for author, fold in fold_of.items() if author.corpus == corpus}) < folds:
            raise InklingError(f"Too many authors share their texts to be split into {folds} folds.")
    return fold_of
