import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from inkling.training.ridge import ridge, whitener


@settings(max_examples=10)
@given(st.integers(0, 1000), st.integers(1, 4))
def test_ridge_recovers_a_linear_map(seed, traits):
    random = np.random.default_rng(seed)
    features, weight = random.normal(size=(400, 5)), random.normal(size=(5, traits))
    found, held_out = ridge(features, features @ weight, np.arange(400))
    assert found == pytest.approx(weight, abs=0.1)
    assert np.corrcoef(held_out.ravel(), (features @ weight).ravel())[0, 1] > 0.99


def test_whitening_damps_what_varies_within_an_author():
    damping = np.linalg.norm(whitener(np.random.default_rng(0).normal(size=(500, 3)) * [10, 1, 1]), axis=1)
    assert damping[0] < damping[1:].min() / 3


def test_authors_of_one_text_leave_every_direction_alike():
    basis = whitener(np.zeros((0, 3)))
    assert basis @ basis.T == pytest.approx(4 * np.eye(3))
