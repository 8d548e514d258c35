from hypothesis import given
from hypothesis import strategies as st

from inkling.core.text import count_fresh, fingerprint, normalise, words
from tests.made_up import DIARY, ESSAY


def test_line_ends_spacing_and_quotes_do_not_matter():
    plain = normalise('She said "it\'s fine" and left... Good.')
    assert normalise("\ufeff She said “it’s fine”\r\nand\u00a0\tleft…\n\nGo\u00adod.\u200b ") == plain
    assert normalise("She said ‘it´s fine’ and left... Good.") == plain
    assert normalise("She said ``it's fine'' and left... Good.") == plain


@given(st.text(st.characters()))
def test_a_normal_text_is_encodable_and_singly_spaced(text):
    normal = normalise(text)
    assert normal.encode().decode() == " ".join(normal.split())
    assert normalise(normal) == normal


def test_links_and_emoji_are_not_words():
    assert words("It's a well-known café 😀 https://example.org/a-b, 24 hours") == [
        *("it's", "a", "well-known", "café", "24", "hours")
    ]


def test_repeats_are_not_fresh():
    once = words(ESSAY)
    assert count_fresh(once) == len(once)
    assert count_fresh(once * 50) < len(once) + 10


def test_a_fingerprint_knows_a_text_in_another_case():
    assert fingerprint(ESSAY) == fingerprint(ESSAY.upper()) != fingerprint(DIARY)
