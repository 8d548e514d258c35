import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from inkling.core.cleaning import clean
from inkling.core.text import normalise
from tests.made_up import DIARY, ESSAY, PLANS
from tests.support import INPUTS

FIRST, SECOND = "I walked the dog by the river.", "Then I made soup for my father, who was tired."
PLAIN = f"{FIRST} {SECOND}"


def test_the_same_writing_is_read_the_same_however_it_was_pasted():
    rows = [json.loads(line) for line in (INPUTS / "same-writing.jsonl").read_text().splitlines()]
    assert len(rows) == 8
    assert {clean(row["text"]).text for row in rows} == {rows[0]["text"]}


@pytest.mark.parametrize(
    ("text", "left_out"),
    [
        (f"{FIRST} (https://example.org/a?b=1) {SECOND} www.example.org", "links"),
        (f"{FIRST} <https://example.org> {SECOND} example.com/page, pat@example.org", "links"),
        (f"I walked the dog by the river https://example.org/map. {SECOND}", "links"),
        (f'<div class="post"><p>I <b>walk</b>ed the dog by the river.</p><br/>{SECOND}&nbsp;</div>', "markup"),
        (f"<style>p {{ color: red }}</style><!-- draft -->{PLAIN}<script>if (a < b) go()</script>", "markup"),
        (f"## {FIRST}\n\n---\n- Then I made **soup** for [my father](https://example.org), who was _tired_.", "markup"),
        (f'<p class="a" hidden>{PLAIN}</p>', "markup"),
        (f"[b]{FIRST}[/b] {SECOND}\n```python\nprint(1)\n```", "markup"),
        (f"@sam {FIRST} Then I made #soup for my father, who was tired. #sunday #blessed", "markup"),
        (f"> Where were you?\n{FIRST}\n> And then?\n{SECOND}", "quoted replies"),
        (f"On 2 Mar 2026 at 10:15, Sam\n<sam@example.org> wrote:\n> Where were you?\n\n{PLAIN}", "quoted replies"),
        (f"{PLAIN}\n\nOn Mon, Mar 2, 2026, Sam wrote:\nWhere were you? We all missed you.", "quoted replies"),
        (f"{PLAIN} On Mon, 2 Mar 2026, Sam wrote: > Where were you? > We missed you.", "quoted replies"),
        (f"{PLAIN}\n-----Original Message-----\nFrom: Sam\nWhere were you?", "quoted replies"),
        (f"{PLAIN}\r\n\r\nFrom: Sam\r\nSent: Monday\r\nTo: Pat\r\n\r\nWhere were you?", "quoted replies"),
        (
            f"<blockquote>Well?<blockquote>Where?</blockquote></blockquote>{PLAIN}[quote=Sam]Hm[/quote]",
            "quoted replies",
        ),
        (f"{PLAIN}\n\nBest wishes,\nPat Example\nHead of Sales, Example Ltd.", "a signature"),
        (f"{PLAIN}\n-- \nPat\n\nSent from my phone", "a signature"),
        (f"{PLAIN}{PLAIN}\n{PLAIN}", "repeated passages"),
        (f"{PLAIN} {SECOND}", "repeated passages"),
    ],
)
def test_what_is_not_the_writers_prose_is_left_out_and_named(text, left_out):
    assert clean(text) == (PLAIN, (left_out,))


@pytest.mark.parametrize(
    "text",
    [
        ESSAY,
        DIARY,
        PLANS,
        "I <3 my cat, and x<y but y>z. It was 5 * 3 * 2, and/or more, at AT&T or Amazon.com. Aww...so cute.",
        "I am SO ANGRY at the NHS, the BBC and the USA. I said NO. No. No.",
        ">:( I was cross.\n>50% of us left.\nOn 3 March 2020 my mother wrote: come home. So I did.",
        "Hello there.\nThanks\nI really do need the water for my kids.",
        r"My nieces\nephews came. I don't know what to write. It rains. I don't know what to write.",
    ],
    ids=lambda text: text[:12],
)
def test_plain_prose_stays_as_it_is(text):
    assert clean(text) == (normalise(text), ())


def test_a_passage_in_capitals_is_read_in_sentence_case():
    assert clean(PLAIN.upper()).text == clean(PLAIN.title()).text == PLAIN
    assert clean("She said that I'M NEVER GOING BACK THERE ON FRIDAY. WHY? Well.").text == (
        "She said that I'm never going back there on Friday. Why? Well."
    )


def test_a_row_of_emoji_is_cut_to_three():
    assert clean(f"{FIRST} {'💗' * 9} {SECOND}").text == f"{FIRST} 💗💗💗 {SECOND}"


@given(st.lists(st.sampled_from(f"{ESSAY} {DIARY}".split()), min_size=20, max_size=80), st.integers(2, 4))
def test_pasting_again_changes_nothing(words, times):
    text = " ".join(f"{word.lower()}{place}" for place, word in enumerate(words))
    assert clean("\n".join([text] * times)).text == clean(text).text


@given(
    st.lists(st.sampled_from([*"<>[]()*_`#@&;:/\\n \n.Aa", "<b>", "http://", "On ", "wrote:", "--", "💗"])).map("".join)
)
def test_any_text_comes_out_normalised_and_no_longer(text):
    cleaned = clean(text).text
    assert cleaned == normalise(cleaned)
    assert len(cleaned.replace(" ", "")) <= len(text)
