"""The ratings that the shipped model learned from."""

import csv

from benchmarks import corpora, face_validity
from inkling.core.text import fingerprint, normalise
from inkling.training import ratings
from inkling.training.recipe import load_recipe
from tests.support import CORPORA, require


def test_every_rating_of_the_published_corpora_finds_its_author():
    require(CORPORA.is_dir(), "the corpora are not in ../shared/data")
    for corpus in corpora.load(CORPORA, load_recipe("shipped"), corpora.OTHERS):
        rated_authors = ratings.ratings_of(corpus)
        assert set(rated_authors) == set(corpus.authors)
        assert all({"author", "passage"} <= {each.level for each in found} for found in rated_authors.values())


def test_the_face_validity_texts_are_not_among_the_training_texts():
    with (ratings.FOLDER / "made-up.csv").open(encoding="utf-8", newline="") as file:
        trained_on = {fingerprint(normalise(row["text"])) for row in csv.DictReader(file)}
    assert trained_on.isdisjoint(fingerprint(normalise(row["text"])) for row in face_validity.read_suite())
