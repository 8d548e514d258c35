import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from predictor.scoring.calibration import PERCENTS, Calibration, Case, Correlation, Outcome, Situation
from predictor.scoring.traits import Scale
from predictor.scoring.usage import Usage

SCALE = Scale(low=1, high=7, mean=4)


def case(words, prompted=False, corpus=0, misses=(-1.0, 2.0), r=0.2):
    correlation = Correlation(r=r, low=r - 0.1, high=r + 0.1)
    outcome = Outcome(scores=(3.5 + PERCENTS / 100).tolist(), misses=misses, correlation=correlation)
    return Case(corpus=corpus, prompted=prompted, words=words, authors=100, traits={"openness": outcome})


def describe(cases, score, situation=(0, False, 100), **facts):
    people = np.percentile([1, 2, 3, 4, 4, 4, 5, 6, 7], PERCENTS).tolist()
    calibration = Calibration(
        people={"openness": people}, cases=cases, usage=Usage(surprises={}, rare=1, limits=[(1, 1)])
    )
    return calibration.describe({"openness": score}, {"openness": SCALE}, Situation(*situation), **facts)["openness"]


@pytest.mark.parametrize(("score", "lean", "band"), [(3.6, 10, "low"), (4, 50, "middle"), (4.4, 90, "high")])
def test_the_lean_ranks_the_text_and_the_percentile_the_score(score, lean, band):
    result = describe([case(100)], score)
    assert (result["lean"], result["band"]) == (lean, band)
    assert abs(result["percentile"] - 50) <= abs(lean - 50) / 2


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
        ((0, False, 90), {}, "No clear signal: r = 0.05 on texts of about 100 words."),
        ((0, True, 90), {}, "Modest signal: r = 0.35 on texts of about 100 words with demographics."),
        ((0, True, 90), {"every_field": False}, "0.05 on texts of about 100 words. Not validated with these demo"),
        ((1, False, 5000), {}, "Faint signal: r = 0.20 on texts of about 600 words. Not validated at this length."),
        ((0, False, 90), {"familiar": False}, "Not validated on this kind of writing."),
    ],
)
def test_the_r_is_that_of_the_case_or_said_not_to_be(situation, facts, words):
    cases = [case(100, r=0.05), case(100, prompted=True, r=0.35), case(600, corpus=1)]
    assert words in describe(cases, 4, situation, **facts)["reliability"]


def test_a_score_far_beyond_every_out_of_fold_one_has_not_been_seen():
    calibration = Calibration(people={}, cases=[case(100)], usage=Usage(surprises={}, rare=1, limits=[(1, 1)]))
    assert [calibration.has_seen({"openness": score}) for score in (3.1, 3.3, 4.7, 4.9)] == [False, True, True, False]
