"""Model-labelled ratings: a large language model's impressions of texts. `data/ratings` has their format."""

import csv
import hashlib
from collections import defaultdict
from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import accumulate
from pathlib import Path
from typing import Literal, NamedTuple, get_args

import numpy as np
from scipy.special import ndtri

from ..core.cleaning import clean
from ..core.text import normalise
from ..core.traits import TRAITS, Floats
from .corpora import Author, Corpus

FOLDER = Path(__file__).parent / "data" / "ratings"
MADE_UP = "made-up"

Level = Literal["author", "passage", "sentence", "score"]  # the last is no rating, but an author's real scores
LEVELS: tuple[Level, ...] = get_args(Level)


class Rating(NamedTuple):
    """An impression of the words `start` to `stop`, counted through all of an author's cleaned texts."""

    level: Level
    start: int
    stop: int
    values: Floats  # [traits], as standard scores


Ratings = dict[Author, list[Rating]]
Row = dict[str, str]


def ratings_of(corpus: Corpus) -> Ratings:
    """Only published corpora have any."""
    if not (corpus.published and corpus.published.ratings):
        return {}
    return _rated(corpus.authors, {level: _read(f"{corpus.published.ratings}-by-{level}") for level in LEVELS})


def made_up_ratings(corpus: int) -> Ratings:
    """Each made-up text as an author with no labels, in a corpus of this number. Their key is their kind and id."""
    rows = _read(MADE_UP)
    authors = [
        Author(
            (row["kind"], row["author"]), corpus, [clean(row["text"]).text], {}, {}, uncleaned=[normalise(row["text"])]
        )
        for row in rows
    ]
    return _rated(authors, {"author": rows, "sentence": _read(f"{MADE_UP}-by-sentence")})


def digest_of(ratings: Ratings) -> str:
    """A hash of these ratings, and of the texts and demographics of their authors."""
    digest = hashlib.sha256()
    for author, rated in ratings.items():
        spans = [(rating.level, rating.start, rating.stop) for rating in rated]
        digest.update(repr((author.corpus, author.texts, author.demographics, spans)).encode())
        digest.update(np.array([rating.values for rating in rated], np.float32).tobytes())
    return digest.hexdigest()


def _rated(authors: Sequence[Author], rows_by_level: dict[Level, list[Row]]) -> Ratings:
    """Where the same words were rated twice, the mean is taken."""
    by_name = {author.key[1]: author for author in authors}
    cleaned_places = {name: _cleaned_places(author) for name, author in by_name.items()}
    found: dict[tuple[str, Level, int, int], list[Floats]] = defaultdict(list)
    for level, rows in rows_by_level.items():
        for row, values in zip(rows, _standard_scores(rows), strict=True):
            places = cleaned_places.get(row["author"], [])
            start, stop = (0, len(places) - 1) if level == "author" else (int(row["start"]), int(row["stop"]))
            if 0 <= stop < len(places) and places[start] < places[stop]:
                found[row["author"], level, places[start], places[stop]].append(values)

    ratings: Ratings = defaultdict(list)
    for (name, level, start, stop), repeated in found.items():
        ratings[by_name[name]].append(Rating(level, start, stop, np.mean(repeated, axis=0)))
    return dict(ratings)


def _read(name: str) -> list[Row]:
    """No rows, if there is no such file."""
    path = FOLDER / f"{name}.csv"
    if not path.exists():
        return []
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def _standard_scores(rows: Sequence[Row]) -> Floats:
    """[rows, traits]. Ratings of real texts compare only within their run, so they are measured from its mean."""
    percentiles = np.array([[float(row[trait]) for trait in TRAITS] for row in rows]).reshape(-1, len(TRAITS))
    values, runs = np.asarray(ndtri(percentiles / 100)), np.array([row.get("run", "") for row in rows])
    for run in set(runs) - {""}:
        values[runs == run] -= values[runs == run].mean(axis=0)
    return values


def _cleaned_places(author: Author) -> list[int]:
    """For each word of the original texts, and for their end, the number of cleaned words before it."""
    kept: list[int] = []
    for original, cleaned in zip(author.originals, author.texts, strict=True):
        before, after = original.lower().split(), cleaned.lower().split()
        counts = [1] * len(before)
        if len(before) != len(after):
            for change, start, stop, new_start, new_stop in SequenceMatcher(None, before, after, False).get_opcodes():
                if change != "equal":
                    counts[start:stop] = [0] * (stop - start)
                    counts[min(start, len(before) - 1)] += new_stop - new_start
        kept += counts
    return list(accumulate(kept, initial=0))
