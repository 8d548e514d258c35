import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from inkling.core.text import normalise
from inkling.scoring.windows import Windower
from tests.made_up import long_text

PARTS = [
    "we",
    "walked",
    "home.",
    "Dr.",
    "Why?",
    "'no'",
    "(yes",
    "[SEP]",
    "😀",
    "x" * 70,
    "antidisestablishmentarianism",
]


@given(parts=st.lists(st.sampled_from(PARTS), min_size=1, max_size=120), size=st.integers(16, 64))
def test_windows_hold_every_token_once(scorer, parts, size):
    windower, text = Windower(scorer.ensemble.windower.tokenizer, size), normalise(" ".join(parts))
    windows = windower.cut(text)
    assert tuple(token for window in windows for token in window.ids) == windower.whole(text).ids
    assert "".join(window.text for window in windows).replace(" ", "") == text.replace(" ", "")
    assert "".join(each for window in windows for each in window.sentences).replace(" ", "") == text.replace(" ", "")
    assert all(np.diff([*window.first_tokens, len(window.ids)]).min() > 0 for window in windows)
    assert all(0 < len(window.ids) <= size for window in windows)


def test_windows_end_with_a_sentence(scorer):
    windows = scorer.ensemble.windower.cut(long_text(2000))
    assert len(windows) > 10
    assert all(window.text.startswith("At ") and window.text.endswith(".") for window in windows)


def test_without_sentences_windows_end_with_a_word(scorer):
    text = " ".join(["unpronounceably Rumpelstiltskinesque"] * 200)
    assert " ".join(window.text for window in scorer.ensemble.windower.cut(text)) == text
