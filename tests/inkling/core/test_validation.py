import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from inkling.core.errors import InputError
from inkling.core.validation import MAX_CHARACTERS, validate
from tests.made_up import ESSAY
from tests.support import INPUTS

OTHER_LANGUAGES = [
    "Gestern war ich mit meiner Schwester in der Stadt, und wir haben lange über das gesprochen, was in den letzten "
    "Wochen so alles passiert ist.",
    "Ayer fui al mercado con mi hermana y hablamos durante horas de todo lo que había pasado en las últimas semanas en "
    "nuestra casa.",
    "Hier je suis allé au marché avec ma sœur et on a parlé pendant des heures de tout ce qui est arrivé ces dernières "
    "semaines.",
    "Het was of we er al waren, want het is zo dat we in de winter had gedacht dat het weer beter was of is dan in het "
    "voorjaar.",
    "I går var jeg i byen med min søster for at købe ind, og vi talte i flere timer om alt det, der var sket i de "
    "sidste uger.",
    "Вчера мы с сестрой ходили на рынок и долго говорили обо всём, что случилось за последние недели.",
    "昨天我和姐姐一起去了市场，我们聊了很久最近几个星期发生的所有事情，然后一起回家做饭。",
    "昨日は姉と一緒に市場へ行き、この数週間に起きたことについて長い間話しました。",
    "เมื่อวานฉันไปตลาดกับพี่สาวและเราคุยกันนานมากเกี่ยวกับทุกอย่างที่เกิดขึ้น",
]
NOT_PROSE = ["1234567890" * 30, "12 345 6.78 " * 40, "spam " * 5000, "the " * 5000 + ESSAY, "😀 " * 50, "?! " * 50]
INFORMAL = [
    "omg lol i cant beleive she actualy sed that 😂😂 idk wat 2 do tbh, gonna txt her l8r https://example.org/x?y=1 "
    "ugh this weeeek is sooo long",
    "yo bruh dat game last nite wuz str8 fire ngl 🔥 we finna run it back tmrw, hmu if u tryna come thru n bring "
    "snacks fr fr",
    "Woke up late. Coffee, shower, bus. Long meeting, nothing decided. Lunch outside. Rain again. Gym after work, then "
    "pasta, laundry, bed.",
    "My friend 王伟 taught me to say 谢谢 and we had crème brûlée at the café before he flew back to São Paulo for "
    "the rest of the summer.",
]


def refusal(text):
    with pytest.raises(InputError) as caught:
        validate(text, None, [])
    return caught.value.code


@pytest.mark.parametrize("text", [None, "", " \r\n\t", "\u200b"])
def test_no_text_is_empty(text):
    assert refusal(text) == "empty_text"


def test_the_limits_are_exact():
    opening = ESSAY.split()
    assert refusal(" ".join(opening[:19])) == "too_short"
    assert validate(" ".join(opening[:20]), None, []).text.endswith(opening[19])
    long = (ESSAY + " ") * 300
    assert refusal(long[: MAX_CHARACTERS + 1]) == "too_long"
    assert validate(long[:MAX_CHARACTERS], None, []).text.startswith(ESSAY)


@pytest.mark.parametrize("text", OTHER_LANGUAGES, ids=lambda text: text[:12])
def test_other_languages_are_refused(text):
    assert refusal(text) == "not_english"


@pytest.mark.parametrize("text", NOT_PROSE, ids=lambda text: text[:12])
def test_what_is_not_prose_is_refused(text):
    assert refusal(text) == "not_prose"


@pytest.mark.parametrize("text", INFORMAL, ids=lambda text: text[:12])
def test_informal_english_is_accepted(text):
    assert validate(text, None, []).text == text.replace(" https://example.org/x?y=1", "")


def texts_in(name):
    return [json.loads(line)["text"] for line in (INPUTS / name).read_text(encoding="utf-8").splitlines()]


def test_terse_english_and_english_full_of_names_are_accepted():
    assert [validate(text, None, []).text for text in texts_in("english-refused.jsonl")] == texts_in(
        "english-refused.jsonl"
    )


def test_code_and_rows_of_emoji_are_refused():
    assert [refusal(text) for text in texts_in("not-prose-scored.jsonl")] == ["not_prose"] * 3


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("I like to walk my dog. " * 500, "has 6 without repeated passages"),
        (f"> {ESSAY}", "has 0 without quoted replies"),
    ],
    ids=["repeats", "quotes"],
)
def test_only_the_words_that_are_read_count_toward_the_minimum(text, cause):
    with pytest.raises(InputError, match=cause):
        validate(text, None, [])


@given(st.lists(st.text(st.characters(), max_size=8), max_size=60).map(" ".join))
def test_any_text_is_accepted_or_gets_a_code(text):
    try:
        outcome = "accepted" if validate(text, None, []).text else "accepted empty"
    except InputError as error:
        outcome = error.code
    assert outcome in {"accepted", "empty_text", "too_short", "not_english", "not_prose"}
