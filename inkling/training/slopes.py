"""How far an impression may move a trait, as real scores show. Each estimate is shrunk toward what traits share."""

import numpy as np

from ..core.traits import Floats

# Before any scores are seen, the slope that all traits share is thought to lie around here, within this spread.
_USUAL_SLOPE, _USUAL_SPREAD = 0.25, 0.2
_TRAIT_SPREAD = 0.1  # of one trait's slope around the shared one
_CROSS_PENALTY = 1500  # in authors: with as many, one trait's rating counts half as much as it seems to for another


def slopes(impressions: Floats, scores: Floats) -> Floats:
    """[traits]: the regression of standard scores on the general map's impressions, both [authors, traits].

    A trait that has no scores, and so is NaN throughout, gets the shared slope.
    """
    products = np.nansum(impressions * scores, axis=0)
    squares = (~np.isnan(scores) * impressions**2).sum(axis=0)
    shared = (products.sum() + _USUAL_SLOPE / _USUAL_SPREAD**2) / (squares.sum() + 1 / _USUAL_SPREAD**2)
    return np.asarray((products + shared / _TRAIT_SPREAD**2) / (squares + 1 / _TRAIT_SPREAD**2))


def rating_map(ratings: Floats, scores: Floats) -> Floats:
    """[traits, traits]: from centred ratings to the standard scores that they suggest.

    Each trait follows its own rating by the mean r, and a ridge regression adds what the other ratings tell of it.
    """
    labelled, deviations = ~np.isnan(scores[0]), ratings.std(axis=0).clip(1e-6)
    standard = ratings / deviations
    mean_r = (standard * scores)[:, labelled].mean()
    residuals = np.nan_to_num(scores - mean_r * standard)
    identity = np.eye(len(deviations))
    change = np.linalg.solve(standard.T @ standard + _CROSS_PENALTY * identity, standard.T @ residuals)
    return np.asarray((mean_r * identity + change) / deviations[:, None])
