import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from inkling.core.traits import Scale
from inkling.scoring.calibration import PERCENTS, Calibration, Case, Correlation, Outcome, Situation
from inkling.scoring.description import Describer
from inkling.scoring.usage import Usage

SCALE = Scale(low=1, high=7, mean=4)
OTHER = 3  # writing that is like none of the three corpora


def case(words, prompted=False, corpus=0, misses=(-1.0, 2.0), r=0.2, authors=100, spread=1, margin=0.1):
    correlation = None if r is None else Correlation(r=r, low=r - margin, high=r + margin)
    outcome = Outcome(scores=(4 + spread * (PERCENTS - 50) / 100).tolist(), misses=misses, correlation=correlation)
    return Case(corpus=corpus, prompted=prompted, words=words, authors=authors, traits={"openness": outcome})


def describe(cases, score, situation=(0, False, 100), text_score=None, left_out=(), **facts):
    people = {"openness": np.percentile([1, 2, 3, 4, 4, 4, 5, 6, 7], PERCENTS).tolist()}
    usage = Usage(surprises={}, rare=1, limits=[(1, 1)])
    calibration = Calibration(people=people, cases=cases, left_out=left_out, usage=usage)
    describer = Describer({"openness": SCALE}, calibration, ["letters", "diaries", "chats"])
    scores, text_scores = {"openness": score}, {"openness": text_score or score}
    return describer.describe(scores, text_scores, Situation(*situation), **facts)["openness"]


@pytest.mark.parametrize(("score", "lean", "band"), [(3.6, 10, "low"), (4, 50, "middle"), (4.4, 90, "high")])
def test_the_lean_ranks_the_text_and_the_percentile_the_score(score, lean, band):
    result = describe([case(100)], score)
    assert (result["lean"], result["band"]) == (lean, band)
    assert abs(result["percentile"] - 50) <= abs(lean - 50) / 2


def test_demographics_move_neither_the_lean_nor_the_band():
    cases = [case(100), case(100, prompted=True, spread=4, r=-0.1)]
    result = describe(cases, 3, (0, True, 100), text_score=4.4)
    assert (result["score"], result["lean"], result["band"]) == (3, 90, "high")


def test_the_lean_changes_gradually_between_two_lengths():
    cases = [case(50, spread=1), case(200, spread=2)]
    assert [describe(cases, 4.4, (0, False, words))["lean"] for words in (20, 50, 100, 200, 900)] == [
        90,
        90,
        80,
        70,
        70,
    ]


def test_there_is_no_band_without_a_positive_r():
    assert describe([case(100, r=-0.01)], 4.4)["band"] is None


def test_the_nearest_case_sets_the_range():
    cases = [case(30, misses=(-3, 3)), case(400, misses=(-2, 2)), case(400, prompted=True, misses=(-1, 1))]
    situations = [(0, False, 50), (0, False, 5000), (0, True, 50)]
    assert [describe(cases, 4, situation)["low"] for situation in situations] == [1, 2, 3]


def test_yes_no_labels_borrow_a_range_but_keep_their_own_r():
    result = describe([case(100), case(100, corpus=1, misses=None, r=0.3)], 4, (1, True, 100))
    assert (result["low"], result["high"], result["correlation"]["r"]) == (3, 6, 0.3)


@given(st.floats(1, 7), st.floats(1, 7))
def test_everything_rises_with_the_score_and_stays_on_the_scale(one, other):
    lower, higher = (describe([case(100)], score) for score in sorted([one, other]))
    assert all(lower[key] <= higher[key] for key in ("low", "high", "percentile", "lean"))
    assert 1 <= lower["low"] <= lower["high"] <= 7
    assert 1 <= lower["lean"] <= 99


@pytest.mark.parametrize(
    ("situation", "facts", "words"),
    [
        ((0, False, 90), {}, "No clear signal: r = 0.05 on letters, at about 100 words."),
        ((0, True, 100), {}, "Faint signal: r = 0.35 on letters, at about 100 words with demographics."),
        ((0, True, 90), {"every_field": False}, "0.05 on letters, at about 100 words. Not validated with these demo"),
        ((1, False, 5000), {}, "Modest signal: r = 0.45 on diaries, at about 600 words. Not validated at this length."),
        ((0, False, 90), {"familiar": False}, "Not validated on this kind of writing."),
    ],
)
def test_the_r_is_that_of_the_corpus_or_said_not_to_be(situation, facts, words):
    cases = [case(100, r=0.05), case(100, prompted=True, r=0.35), case(600, corpus=1, r=0.45)]
    assert words in describe(cases, 4, situation, **facts)["reliability"]


def test_a_long_text_is_not_quoted_the_r_of_the_few_wordiest_authors():
    cases = [case(80, r=0.2, authors=400), case(400, r=0.3, authors=350), case(600, r=0.52, authors=80)]
    assert describe(cases, 4, (0, False, 3000))["correlation"]["r"] == pytest.approx(0.3)


@given(
    st.lists(st.tuples(st.floats(0.01, 0.6), st.integers(50, 2000)), min_size=1, max_size=4),
    st.integers(20, 2000),
    st.booleans(),
)
def test_r_grows_smoothly_with_length_and_never_passes_the_best_measured(measured, words, prompted):
    cases = [case(40 * 2**n, prompted, r=r, authors=authors) for n, (r, authors) in enumerate(measured)]
    shorter, longer = (describe(cases, 4, (0, prompted, count))["correlation"]["r"] for count in (words, words + 1))
    assert 0 <= longer - shorter < 0.01
    assert longer <= max(r for r, _ in measured) + 1e-4


def test_other_writing_is_quoted_the_mean_and_the_spread_of_the_corpora_that_were_left_out():
    cases = [case(100, r=0.4), case(100, corpus=OTHER, r=None, misses=(-2, 1))]
    left_out = [case(100, corpus=corpus, r=r, margin=0.05) for corpus, r in enumerate([0.26, 0.12, -0.02])]
    result = describe(cases, 4.4, (OTHER, False, 100), left_out=left_out)
    assert "No clear signal: r = 0.12 (-0.02 to 0.26) across 3 other kinds of writing" in result["reliability"]
    assert (result["low"], result["band"]) == (2.4, "high")


def test_a_trait_that_was_measured_elsewhere_gets_a_band_and_says_where():
    result = describe([case(100), case(100, corpus=1, r=None)], 4.4, (1, False, 100))
    assert (result["band"], result["correlation"]) == ("high", None)
    assert result["reliability"] == "Not validated on this kind of writing, only on letters."
