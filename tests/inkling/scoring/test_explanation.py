import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.fidelity import removal
from inkling.core.paths import EXAMPLE
from inkling.core.text import normalise
from inkling.core.validation import Entry
from inkling.files.records import read_records
from tests.made_up import DIARY, ESSAY, PLANS

PARTS = [*f"{ESSAY} {DIARY} {PLANS}".split(". "), "no stop at all " * 80, "😀", "Dr. Who?!"]
TEXTS = st.lists(st.sampled_from(PARTS), min_size=1, max_size=20).map(lambda parts: normalise(". ".join(parts)))


@settings(max_examples=25)
@given(st.lists(TEXTS, min_size=1, max_size=3, unique=True), st.sampled_from([{}, {"gender": 2, "age": 61}]))
def test_the_parts_add_up_to_the_logit_and_the_sentences_to_the_text(scorer, texts, demographics):
    reading = scorer.begin([Entry(text, demographics) for text in texts])
    scorer.finish([reading])
    for text, result in zip(texts, reading.results(), strict=True):
        sentences = result["explanation"]["sentences"]
        assert "".join(sentences).replace(" ", "") == text.replace(" ", "")
        for trait, parts in result["explanation"]["traits"].items():
            logit = sum(member["weight"] * member["logits"][trait] for member in result["members"])
            total = parts["baseline"] + parts["prompt"] + sum(parts["sentences"]) + parts.get("other_texts", 0)
            assert total == pytest.approx(logit, abs=1e-4)
            assert (len(parts["sentences"]), bool(parts["prompt"])) == (len(sentences), bool(demographics))


def test_the_sentence_with_the_planted_word_gets_the_credit(tiny_scorer):
    topics = ["laundry", "traffic", "poetry", "chores", "paperwork"]
    text = " ".join(f"I talked with my friend about {topic} on that monday." for topic in topics)
    assert np.argmax(tiny_scorer.score([Entry(text, {})])["explanation"]["traits"]["openness"]["sentences"]) == 2


def test_removing_the_top_sentences_moves_a_score_more_than_removing_random_ones(scorer):
    texts = [normalise(record.text) for record in read_records(EXAMPLE)]
    top, chance = removal(scorer, [" ".join(texts[at : at + 4]) for at in range(0, len(texts), 2)])
    assert top.mean() > 1.5 * np.abs(chance).mean()


@pytest.mark.parametrize("demographics", [{}, {"gender": 1, "age": 60}])
def test_the_effect_of_demographics_is_the_score_with_them_minus_the_score_without(scorer, demographics):
    text = f"{ESSAY} {DIARY} {PLANS}"
    given, without = (scorer.score([Entry(text, each)]) for each in (demographics, {}))
    result = scorer.score([Entry(text, demographics)], contrast=True)
    assert {**result, "demographic_effect": None} == given
    for trait, effect in result["demographic_effect"].items():
        assert effect == pytest.approx(given["scores"][trait]["score"] - without["scores"][trait]["score"])
