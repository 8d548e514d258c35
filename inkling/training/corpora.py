"""Labelled files as authors. Files with the same kind of labels form one corpus."""

import logging
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..core import demographics
from ..core.cleaning import clean
from ..core.demographics import Demographics
from ..core.errors import InklingError, InputError
from ..core.text import fingerprint, normalise, words
from ..core.traits import BIG_FIVE, TRAITS
from ..core.validation import Entry
from ..files.known_tables import MBTI, adapted
from ..files.labels import read_labels
from ..files.records import Record, read_records, with_gold
from .published import Published, recognise
from .recipe import Recipe

logger = logging.getLogger(__name__)

MIN_AUTHORS = 20

Kinds = tuple[tuple[str, bool], ...]  # each labelled trait, and whether it is yes/no
Bounds = dict[str, tuple[float, float]]  # each trait's lowest and highest label


@dataclass(frozen=True, eq=False)
class Author:
    key: tuple[str, str]
    corpus: int
    texts: list[str]  # cleaned, as a model reads them
    demographics: Demographics
    labels: dict[str, float]
    background: Demographics = field(default_factory=dict)  # every field, also those that the model does not read
    others: list[dict[str, str]] = field(default_factory=list)  # for each text, its table's own columns
    uncleaned: list[str] = field(default_factory=list)  # the same texts, only normalised

    @property
    def originals(self) -> list[str]:
        """The texts by which the author is recognised, and to which ratings refer."""
        return self.uncleaned or self.texts


@dataclass(frozen=True)
class Corpus:
    files: dict[str, list[str]]  # each file's name, and the fingerprint of each of its rows
    binary: dict[str, bool]  # each labelled trait, and whether it is yes/no
    bounds: Bounds
    authors: list[Author]
    published: Published | None = None

    @property
    def name(self) -> str:
        return self.published.name if self.published else " + ".join(self.files)


class _Row(NamedTuple):
    author: tuple[str, str]
    original: str
    entry: Entry
    labels: list[float]
    background: Demographics


def load_corpora(paths: Sequence[Path], gold: Path | None, recipe: Recipe, types: bool = False) -> list[Corpus]:
    """`gold` holds the labels of the one file that has none. With `types`, an MBTI type counts as four labels."""
    tables = {path: adapted(read_records(path)) for path in paths}
    if gold:
        unlabelled = [path for path, records in tables.items() if not records[0].labels]
        if len(unlabelled) != 1:
            raise InklingError(f"--gold labels the one file that has no labels, but there are {len(unlabelled)}.")
        tables[unlabelled[0]] = with_gold(tables[unlabelled[0]], gold)

    # A published corpus has its own sample and scale, so it stays apart from other files with its kinds of labels.
    files: dict[tuple[Kinds, Published | None], dict[str, list[str]]] = defaultdict(dict)
    rows: dict[tuple[Kinds, Published | None], list[_Row]] = defaultdict(list)
    for path, records in tables.items():
        published = recognise(path, len(records))
        bounds = {trait: ends for trait, ends in _bounds(recipe, published).items() if types or trait not in MBTI}
        kinds, usable = _labelled_rows(path, records, recipe, bounds)
        files[kinds, published][path.name] = [fingerprint(normalise(record.text)) for record in records]
        rows[kinds, published] += usable

    corpora = []
    for index, (kinds, published) in enumerate(files):
        authors = _authors(rows[kinds, published], index, list(dict(kinds)))
        corpora.append(Corpus(files[kinds, published], dict(kinds), _bounds(recipe, published), authors, published))
        _check(corpora[-1])
    return corpora


def _bounds(recipe: Recipe, published: Published | None) -> Bounds:
    bounds = recipe.all_scales()
    if published and published.big_five:
        usual = [key for key, trait in TRAITS.items() if trait.family == BIG_FIVE and key not in recipe.scales]
        bounds |= dict.fromkeys(usual, published.big_five)
    return bounds


def _labelled_rows(path: Path, records: list[Record], recipe: Recipe, bounds: Bounds) -> tuple[Kinds, list[_Row]]:
    labels = read_labels(records, bounds)
    if not labels and MBTI.keys() <= records[0].labels.keys():
        raise InklingError(f"{path} has MBTI types, which only `compare` takes.")
    if not labels:
        raise InklingError(f"{path} has no labels. Name a column by a trait key, such as 'openness', or give --gold.")
    for trait, column in labels.items():
        low, high = bounds[trait]
        if not column.binary and trait not in recipe.scales and np.nanmax(column.values) <= high - 2:
            logger.warning(
                "%s: %s is taken to run from %g to %g. If not, give its scale in a recipe.", path, trait, low, high
            )
    rows = []
    for index, record in enumerate(records):
        values = [float(column.values[index]) for column in labels.values()]
        try:
            entry = _entry(record, values, recipe)
        except InputError as error:
            logger.warning("Skipped %s. %s", record.place, error)
        else:
            rows.append(_Row(record.author_key, normalise(record.text), entry, values, _background(record)))
    return tuple((trait, column.binary) for trait, column in labels.items()), rows


def _entry(record: Record, labels: list[float], recipe: Recipe) -> Entry:
    if record.error:
        raise record.error
    if recipe.method == "behaviour":  # it counts links and repeats, and an emoticon is a post too
        text = normalise(record.text)
        is_empty = not text
    else:
        text = clean(record.text).text
        is_empty = not words(text)
    if is_empty:
        raise InputError("empty_text", "It has no text.")
    if np.isnan(labels).any():
        raise InputError("missing_label", "A label is missing.")
    return Entry(text, demographics.parse(record.demographics, recipe.fields), record.other)


def _background(record: Record) -> Demographics:
    """For the model card alone, so a value that cannot be read costs no row."""
    known: Demographics = {}
    for name in record.demographics:
        with suppress(InputError):
            known |= demographics.parse(record.demographics, [name])
    return known


def _authors(rows: list[_Row], corpus: int, traits: list[str]) -> list[Author]:
    by_author: dict[tuple[str, str], list[_Row]] = defaultdict(list)
    for row in rows:
        by_author[row.author].append(row)
    groups = list(by_author.values())
    # If most authors' labels change from row to row, they describe the texts. Each then stands alone, under its name.
    changing = [len({tuple(row.labels) for row in group}) > 1 for group in groups if len(group) > 1]
    if sum(changing) > len(changing) / 2:
        groups = [[row] for group in groups for row in group]
    return [
        Author(
            key=group[0].author,
            corpus=corpus,
            texts=[row.entry.text for row in group],
            demographics=demographics.merge([row.entry.demographics for row in group]),
            labels=dict(zip(traits, np.median([row.labels for row in group], axis=0).tolist(), strict=True)),
            background=demographics.merge([row.background for row in group]),
            others=[row.entry.other for row in group],
            uncleaned=[row.original for row in group],
        )
        for group in groups
    ]


def _check(corpus: Corpus) -> None:
    if (count := len({author.key for author in corpus.authors})) < MIN_AUTHORS:
        raise InklingError(f"{corpus.name} has {count} usable authors. Training needs {MIN_AUTHORS}.")
    for trait in corpus.binary:
        if len({author.labels[trait] for author in corpus.authors}) == 1:
            raise InklingError(f"In {corpus.name}, every author has the same {trait}, so there is nothing to learn.")
