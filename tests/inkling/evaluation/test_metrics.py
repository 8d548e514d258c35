import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import pearsonr
from sklearn import metrics as sklearn_metrics

from inkling.evaluation.metrics import Scored, class_metrics, correlations, error_metrics, measure, with_interval
from inkling.files.labels import Labels


@given(st.integers(0, 1000), st.integers(5, 60))
def test_r_is_pearsons_over_the_labelled_rows(seed, rows):
    scores, labels = np.random.default_rng(seed).normal(4, 1, (2, rows))
    labels[0] = np.nan
    expected = pearsonr(scores[1:], labels[1:]).statistic
    assert correlations(scores, labels, [row // 2 for row in range(rows)])[0] == pytest.approx(expected)


def test_a_constant_column_scores_zero():
    assert not correlations(np.full(9, 4.1), np.arange(9.0), range(9)).any()


def test_more_rows_by_the_same_authors_do_not_narrow_the_interval():
    scores, labels = np.random.default_rng(0).normal(size=(2, 40))
    repeated = correlations(scores.repeat(5), labels.repeat(5), np.arange(40).repeat(5).tolist())
    assert with_interval(repeated) == with_interval(correlations(scores, labels, range(40)))


def test_errors_coverage_and_accuracy_by_hand():
    scores = np.array([3.0, 4.0, 5.0, 6.0])
    scored = Scored(scores, np.full(4, 4.0), np.c_[scores - 1, scores + 1], np.tile([2, 5], (4, 1)))
    labels = {"a": Labels(np.array([3.0, 5.0, 5.0, 3.0]), False), "b": Labels(np.array([0.0, 1.0, 1.0, 1.0]), True)}
    real, yes_no = measure({"a": scored, "b": scored}, labels, range(4)).traits.values()
    assert (real.mae, real.mae_of_mean, real.rmse, real.coverage) == (1, 1, round(2.5**0.5, 4), 0.75)
    assert (real.width, real.blind_width, real.blind_coverage) == (2, 3, 1)
    assert (yes_no.accuracy, yes_no.f1, yes_no.mae) == (0.75, 0.8, None)


def test_saying_each_folds_training_mean_scores_zero_not_below():
    labels, folds = np.random.default_rng(0).normal(size=50), np.arange(50) % 5
    means, none = np.array([labels[folds != fold].mean() for fold in folds]), np.full((50, 2), np.nan)
    figures = measure({"a": Scored(means, means, none, none)}, {"a": Labels(labels, False)}, range(50))
    assert np.corrcoef(means, labels)[0, 1] < -0.1
    assert figures.traits["a"].correlation.r == 0


@settings(max_examples=15)
@given(st.lists(st.tuples(st.integers(0, 2), st.integers(0, 2)), min_size=3, max_size=30), st.sampled_from([2, 3]))
def test_the_metrics_are_scikit_learns_with_and_without_resampling(pairs, class_count):
    predicted, truth = np.array([(0, 0), (0, 1), *pairs], float).T % class_count
    averaging = {"average": "binary"} if class_count == 2 else {"average": "macro", "labels": [0, 1, 2]}
    precision, recall, f1, _ = sklearn_metrics.precision_recall_fscore_support(
        truth, predicted, zero_division=0, **averaging
    )
    expected = {
        "accuracy": sklearn_metrics.accuracy_score(truth, predicted),
        "precision": precision,
        "recall": recall,
        "f1": f1,
        "mae": sklearn_metrics.mean_absolute_error(truth, predicted),
        "rmse": sklearn_metrics.root_mean_squared_error(truth, predicted),
        "r2": sklearn_metrics.r2_score(truth, predicted),
    }
    for authors in ([row // 2 for row in range(len(truth))], None):
        metrics = class_metrics(predicted, truth, class_count, authors) | error_metrics(predicted, truth, authors)
        assert {name: values[0] for name, values in metrics.items()} == pytest.approx(expected)
