from random import Random

from hypothesis import given
from hypothesis import strategies as st

from inkling.training.augmentation import MARKS, drop_fields, insert_punctuation
from tests.made_up import ESSAY


@given(st.lists(st.text("abc", min_size=1), min_size=1).map(" ".join), st.floats(0.01, 1), st.integers())
def test_at_least_one_mark_is_inserted_and_nothing_else_changes(text, rate, seed):
    copy = insert_punctuation(text, rate, Random(seed))
    assert 1 <= len(copy) - len(text) <= max(1, rate * len(text.split()))
    assert "".join(character for character in copy if character not in MARKS) == text


def test_the_seed_decides_the_copy():
    first, again, other = (insert_punctuation(ESSAY, 0.1, Random(seed)) for seed in (1, 1, 2))
    assert first == again != other


def test_every_subset_of_fields_occurs_and_text_alone_is_common():
    random = Random(0)
    draws = [tuple(drop_fields({"age": 30, "gender": 1, "income": 0}, 0.3, random)) for _ in range(1000)]
    assert len(set(draws)) == 8
    assert 270 < draws.count(()) < 370
