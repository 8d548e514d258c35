"""Splitting and sampling by author."""

from collections.abc import Hashable, Sequence
from random import Random

from scipy.cluster.hierarchy import DisjointSet

from ..core.errors import InklingError
from ..core.text import marks_of
from .corpora import Author


def assign_folds(authors: Sequence[Author], folds: int, seed: int) -> dict[Author, int]:
    """Each corpus is dealt out evenly. Authors with the same name, or with a text in common, stay together."""
    linked = DisjointSet(authors)
    owners: dict[Hashable, Author] = {}
    for author in authors:
        for mark in (author.key, *sorted(marks_of(author.originals))):
            linked.merge(author, owners.setdefault(mark, author))

    groups: dict[Author, list[Author]] = {}
    for author in authors:
        groups.setdefault(linked[author], []).append(author)
    # Drawn per group, so that the first corpus has the same folds whatever others join it.
    order = sorted(groups.values(), key=lambda g: (g[0].corpus, Random(f"{seed} {g[0].originals[0]}").random()))
    fold_of = {author: place % folds for place, group in enumerate(order) for author in group}

    for corpus in {author.corpus for author in authors}:
        if len({fold for author, fold in fold_of.items() if author.corpus == corpus}) < folds:
            raise InklingError(f"Too many authors share their texts to be split into {folds} folds.")
    return fold_of


def sample_of(authors: Sequence[Author], seed: str, share: float = 1, most: int = 0) -> list[Author]:
    """This `share` of each corpus's authors, and no more than `most` of them unless that is 0.

    An author's draw depends on the seed alone, so samples of overlapping sets overlap as far as they can.
    """
    sample = []
    for corpus in sorted({author.corpus for author in authors}):
        offered = [author for author in authors if author.corpus == corpus]
        offered.sort(key=lambda author: Random(f"{seed} {author.texts[0]}").random())
        sample += offered[: round(share * len(offered))][: most or None]
    return sample
