"""Labelled files as authors. Files with the same kind of labels form one corpus."""

import logging
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from ..files.known_tables import MBTI, adapted
from ..files.labels import read_labels
from ..files.records import Record, read_records, with_gold
from ..scoring import demographics
from ..scoring.demographics import Demographics
from ..scoring.errors import InklingError, InputError
from ..scoring.text import fingerprint, normalise, words
from ..scoring.validation import Entry
from .recipe import Recipe

logger = logging.getLogger(__name__)

MIN_AUTHORS = 20

_TERMS = "The labels come with no licence, so weights trained on them are for research and teaching."
_WASSA = (
    "WASSA 2022",
    "Crowd workers' reactions to news stories, with their own questionnaire scores: Buechel et al. 2018 "
    f"(essays under CC BY 4.0), extended by Tafreshi et al. 2021 and Barriere et al. 2022. {_TERMS}",
)
_ESSAYS = (
    "Essays",
    "Students' stream-of-consciousness essays, with self-reported Big Five as yes or no: "
    f"Pennebaker and King 1999. {_TERMS}",
)
# The name and credit of a published file, which is known by its stem and its number of rows.
_PUBLISHED = {
    ("messages_train_ready_for_WS", 1860): _WASSA,
    ("messages_dev_features_ready_for_WS_2022", 270): _WASSA,
    ("essays", 2467): _ESSAYS,
    ("friends-personality", 711): (
        "FriendsPersona",
        f"Scenes of a television series, each labelled for one character: Jiang, Zhang and Choi 2020. {_TERMS}",
    ),
}

Kinds = tuple[tuple[str, bool], ...]  # each labelled trait, and whether it is yes/no
LabelledRow = tuple[tuple[str, str], Entry, list[float], Demographics]  # author, text, labels, background


@dataclass(frozen=True, eq=False)
class Author:
    key: tuple[str, str]
    corpus: int
    texts: list[str]
    demographics: Demographics
    labels: dict[str, float]
    background: Demographics = field(default_factory=dict)  # every field, also those that the model does not read
    others: list[dict[str, str]] = field(default_factory=list)  # for each text, its table's own columns


@dataclass(frozen=True)
class Corpus:
    files: dict[str, list[str]]  # each file's name, and the fingerprint of each of its rows
    binary: dict[str, bool]  # each labelled trait, and whether it is yes/no
    authors: list[Author]

    @property
    def _sources(self) -> dict[str, str]:
        return dict(_PUBLISHED.get((Path(name).stem, len(rows)), (name, "")) for name, rows in self.files.items())

    @property
    def name(self) -> str:
        return " + ".join(self._sources)

    @property
    def credit(self) -> str:
        return " ".join(self._sources.values()).strip()


def load_corpora(paths: Sequence[Path], gold: Path | None, recipe: Recipe, types: bool = False) -> list[Corpus]:
    """`gold` holds the labels of the one file that has none. With `types`, an MBTI type counts as four labels."""
    tables = {path: adapted(read_records(path)) for path in paths}
    scales = {trait: scale for trait, scale in recipe.all_scales().items() if types or trait not in MBTI}
    if gold:
        unlabelled = [path for path, records in tables.items() if not records[0].labels]
        if len(unlabelled) != 1:
            raise InklingError(f"--gold labels the one file that has no labels, but there are {len(unlabelled)}.")
        tables[unlabelled[0]] = with_gold(tables[unlabelled[0]], gold)

    files: dict[Kinds, dict[str, list[str]]] = defaultdict(dict)
    rows: dict[Kinds, list[LabelledRow]] = defaultdict(list)
    for path, records in tables.items():
        kinds, usable = _labelled_rows(path, records, recipe, scales)
        files[kinds][path.name] = [fingerprint(normalise(record.text)) for record in records]
        rows[kinds] += usable
    corpora = [
        Corpus(files[kinds], dict(kinds), _authors(rows[kinds], index, list(dict(kinds))))
        for index, kinds in enumerate(files)
    ]
    for corpus in corpora:
        _check(corpus)
    return corpora


def _labelled_rows(
    path: Path, records: list[Record], recipe: Recipe, scales: dict[str, tuple[float, float]]
) -> tuple[Kinds, list[LabelledRow]]:
    labels = read_labels(records, scales)
    if not labels and MBTI.keys() <= records[0].labels.keys():
        raise InklingError(f"{path} has MBTI types, which only `compare` takes.")
    if not labels:
        raise InklingError(f"{path} has no labels. Name a column by a trait key, such as 'openness', or give --gold.")
    for trait, each in labels.items():
        low, high = scales[trait]
        if not each.binary and trait not in recipe.scales and np.nanmax(each.values) <= high - 2:
            logger.warning(
                "%s: %s is taken to run from %g to %g. If not, give its scale in a recipe.", path, trait, low, high
            )
    rows = []
    for index, record in enumerate(records):
        values = [float(each.values[index]) for each in labels.values()]
        try:
            rows.append((record.author_key, _entry(record, values, recipe), values, _background(record)))
        except InputError as error:
            logger.warning("Skipped %s. %s", record.place, error)
    return tuple((trait, each.binary) for trait, each in labels.items()), rows


def _entry(record: Record, labels: list[float], recipe: Recipe) -> Entry:
    if record.error:
        raise record.error
    text = normalise(record.text)
    if not (text if recipe.method == "behaviour" else words(text)):  # an emoticon is a post too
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


def _authors(rows: list[LabelledRow], corpus: int, traits: list[str]) -> list[Author]:
    by_author: dict[tuple[str, str], list[LabelledRow]] = defaultdict(list)
    for row in rows:
        by_author[row[0]].append(row)
    groups = list(by_author.items())
    # If most authors' labels change from row to row, they describe the texts. Each then stands alone, under its name.
    changing = [len({tuple(row[2]) for row in own}) > 1 for own in by_author.values() if len(own) > 1]
    if sum(changing) > len(changing) / 2:
        groups = [(key, [row]) for key, own in groups for row in own]
    authors = []
    for key, own in groups:
        _, entries, labels, backgrounds = zip(*own, strict=True)
        texts, given = [entry.text for entry in entries], demographics.merge([entry.demographics for entry in entries])
        medians = dict(zip(traits, np.median(labels, axis=0).tolist(), strict=True))
        others = [entry.other for entry in entries]
        authors.append(Author(key, corpus, texts, given, medians, demographics.merge(backgrounds), others))
    return authors


def _check(corpus: Corpus) -> None:
    if (count := len({author.key for author in corpus.authors})) < MIN_AUTHORS:
        raise InklingError(f"{corpus.name} has {count} usable authors. Training needs {MIN_AUTHORS}.")
    for trait in corpus.binary:
        if len({author.labels[trait] for author in corpus.authors}) == 1:
            raise InklingError(f"In {corpus.name}, every author has the same {trait}, so there is nothing to learn.")
