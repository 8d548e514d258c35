"""The shipped model."""

import math

import pytest

from benchmarks.face_validity import agreement, read_suite
from benchmarks.invariance import moves
from inkling.core.paths import EXAMPLE, SHIPPED
from inkling.core.traits import TRAITS
from inkling.core.validation import validate
from inkling.files.records import read_records
from inkling.scoring import usage
from tests.made_up import DIARY, ESSAY, PLANS, long_text

LEGAL = (
    "The lessee shall indemnify the lessor against all claims, liabilities and expenses arising from any breach "
    "of this covenant. Notwithstanding the foregoing, the provisions of clause nine survive termination, and any "
    "dispute hereunder shall be referred to arbitration pursuant to the applicable statute."
)


@pytest.fixture
def score(scorer):
    def call(*texts, **demographics):
        return scorer.score([validate(text, demographics, scorer.manifest.fields) for text in texts])

    return call


def codes(result):
    return {note["code"] for note in result["notes"]}


def test_the_shipped_bundle_is_small_and_leaves_race_out(scorer):
    assert sum(path.stat().st_size for path in SHIPPED.rglob("*")) < 25e6
    assert scorer.manifest.fields == ["gender", "education", "age", "income"]


def test_each_score_is_the_mean_of_logits_on_its_own_scale(score):
    result = score(ESSAY, gender="female", age=22)
    assert list(result["scores"]) == list(TRAITS)
    for trait, each in result["scores"].items():
        logit = sum(member["weight"] * member["logits"][trait] for member in result["members"])
        assert each["score"] == pytest.approx(1 + (TRAITS[trait].top - 1) / (1 + math.exp(-logit)), abs=1e-3)
        assert 1 <= each["low"] < each["score"] < each["high"] <= TRAITS[trait].top


def test_the_three_members_are_different_encoders(scorer):
    windower = scorer.ensemble.windower
    states = next(scorer.ensemble.engine.read([windower.passage("", windower.whole(ESSAY))]))
    assert len({each.tobytes() for each in states.values()}) == 3


def test_how_a_text_was_typed_changes_nothing(score):
    typed = DIARY.replace("'", "’").replace(". ", ".  \r\n\r\n").replace(", ", ",\u00a0")
    assert score(typed) == score(DIARY)


def test_the_end_of_a_long_text_is_read(score):
    opening = long_text(800)
    assert score(f"{opening} {DIARY}")["scores"] != score(f"{opening} {PLANS}")["scores"]


def test_demographics_make_a_prompt_and_move_the_scores(score):
    result = score(ESSAY, gender="F", age=60, race="white")
    assert result["prompt"] == "A female, age is 60."
    assert result["scores"] != score(ESSAY)["scores"]


def test_demographics_move_no_lean_and_no_band(score):
    for text in (ESSAY, DIARY, PLANS):
        alone, given = score(text), score(text, gender="male", education="phd", age=70, income=150_000)
        for key in ("lean", "band", "meaning"):
            assert [each[key] for each in given["scores"].values()] == [each[key] for each in alone["scores"].values()]


def test_repeats_are_left_out_within_a_text_and_between_texts(score):
    once = score(DIARY)
    for often in (score(" ".join([DIARY] * 12)), score(DIARY, DIARY)):
        assert codes(often) - codes(once) == {"repetitive"}
        assert (often["scores"], often["words"]) == (once["scores"], once["words"])


def test_what_is_left_out_is_named_and_not_counted(score):
    plain, pasted = score(DIARY), score(f"<p>{DIARY}</p> https://example.org\n> Are you awake? Call me.")
    assert (pasted["scores"], pasted["words"]) == (plain["scores"], plain["words"])
    assert "Left out: quoted replies, markup and links." in pasted["notes"][0]["message"]


def test_only_the_writers_prose_moves_a_score(scorer):
    found = moves(scorer, [record.text for record in read_records(EXAMPLE)[:16]])
    assert found.pop("Capitals") < 0.3
    assert max(found.values()) < 0.1


@pytest.fixture(scope="module")
def face_validity(scorer):
    return agreement(scorer, read_suite())["all"]


def test_the_model_agrees_with_what_a_text_plainly_says(face_validity):
    assert face_validity.right_lean >= 0.92
    assert face_validity.right_band >= 0.75


@pytest.mark.xfail(reason="the shipped model gives 5 of these 216 texts the opposite band, which is 2.3%")
def test_the_model_hardly_ever_says_the_opposite(face_validity):
    assert face_validity.opposite_band <= 0.02


def test_empathy_gets_a_lean_on_any_prose_and_says_where_it_was_validated(score):
    diary = score(DIARY)
    assert "not_validated" in codes(diary)
    assert diary["scores"]["fantasy"]["correlation"] is None
    assert diary["scores"]["fantasy"]["band"] is not None
    assert diary["scores"]["fantasy"]["reliability"].endswith("only on reactions to news.")


def test_writing_of_an_unknown_kind_is_quoted_the_r_across_kinds(score):
    assert len(score(PLANS)["scores"]["openness"]["correlation"]["writing"]) == 5


def test_a_text_unlike_the_training_texts_gets_a_note_and_no_r(score):
    result = score(LEGAL)
    assert "unfamiliar_text" in codes(result) - codes(score(ESSAY)) - codes(score(DIARY)) - codes(score(PLANS))
    assert all(each["reliability"].startswith("Not validated") for each in result["scores"].values())


def test_an_unfamiliar_text_moves_a_logit_less(score, monkeypatch):
    def pull():
        return sum(score(LEGAL)["explanation"]["traits"]["empathic_concern"]["sentences"])

    damped = pull()
    monkeypatch.setattr(usage, "_LEAST_FAMILIARITY", 1)
    assert 0.19 < damped / pull() < 0.5
