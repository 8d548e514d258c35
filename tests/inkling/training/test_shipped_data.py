"""The data that the shipped model learned from, and what it keeps of them."""

import csv
from collections import Counter

import pytest

from benchmarks import corpora, face_validity
from inkling.core.paths import SHIPPED
from inkling.core.text import fingerprint, normalise, words
from inkling.scoring.bundle import Bundle
from inkling.scoring.ngrams import Vocabulary, ngrams
from inkling.training import ratings
from inkling.training.recipe import load_recipe
from tests.support import CORPORA, require


@pytest.fixture(scope="module")
def published():
    require(CORPORA.is_dir(), "the corpora are not in ../shared/data")
    return corpora.load(CORPORA, load_recipe("shipped"), corpora.OTHERS)


def test_every_shipped_word_and_pair_was_used_by_ten_real_authors(published):
    users, word_users = Counter(), Counter()
    for author in (author for corpus in published for author in corpus.authors):
        users.update({ngram for text in author.texts for ngram in ngrams(text)})
        word_users.update({word for text in author.texts for word in words(text)})
    assert min(users[ngram] for ngram in Vocabulary.load(SHIPPED / "ngrams").idf) >= 10
    assert min(word_users[word] for word in Bundle.open(SHIPPED).calibration.usage.surprises) >= 10


def test_every_author_of_the_published_corpora_has_ratings(published):
    for corpus in published:
        rated_authors = ratings.ratings_of(corpus)
        assert set(rated_authors) == set(corpus.authors)
        assert all({"author", "passage"} <= {each.level for each in found} for found in rated_authors.values())


def test_the_face_validity_texts_are_not_among_the_training_texts():
    with (ratings.FOLDER / "made-up.csv").open(encoding="utf-8", newline="") as file:
        trained_on = {fingerprint(normalise(row["text"])) for row in csv.DictReader(file)}
    assert trained_on.isdisjoint(fingerprint(normalise(row["text"])) for row in face_validity.read_suite())
