"""One fold of WASSA's authors, with closed-form fits on it. All that is fitted sees the training authors alone."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.linear_model import Ridge

from predictor.scoring.traits import Floats
from predictor.training.ridge import NOISE_FLOOR, SHARING, trait_basis, whitener
from predictor.training.vocabulary import MIN_AUTHORS


@dataclass(frozen=True)
class Fold:
    owner: Any  # [texts]: each text's author
    pool: Any  # [authors, texts]: takes each author's mean
    training: Any  # [authors], boolean

    @cached_property
    def _training_texts(self) -> Any:
        return self.training[self.owner]

    def kernel(self, features: Any) -> Floats:
        """[authors, authors] from [texts, features], centred, and with a total variance of 1."""
        pooled = self.pool @ features
        gram = pooled @ pooled.T
        gram = gram if isinstance(gram, np.ndarray) else gram.toarray()
        means = gram[:, self.training].mean(axis=1)
        gram = gram - means - means[:, None] + means[self.training].mean()
        return np.asarray(gram / gram.diagonal()[self.training].mean())

    def standardised(self, features: Floats) -> Floats:
        return self.kernel(features / (features[self._training_texts].std(axis=0) + 1e-9))

    def whitened(self, features: Floats, floor: float = NOISE_FLOOR) -> Floats:
        deviations = features - (self.pool @ features)[self.owner]
        return self.kernel(features @ whitener(deviations[self._training_texts], floor))

    def tfidf(self, counts: Any) -> Floats:
        common = counts[:, ((self.pool @ counts)[self.training] > 0).sum(axis=0) >= MIN_AUTHORS]
        return self.kernel(TfidfTransformer(sublinear_tf=True).fit(common[self._training_texts]).transform(common))

    def imitation(self, student: Floats, teacher: Floats) -> Floats:
        """The teacher's features, as well as a linear map of the student's can give them."""
        texts = self._training_texts
        return np.asarray(Ridge().fit(student[texts], teacher[texts]).predict(student))

    def predict(self, kernels: Sequence[Floats], labels: Floats, sharing: float = SHARING) -> Floats:
        """For the held-out authors: the mean of one ridge fit per kernel. A kernel's scale stands for its penalty."""
        known = labels[self.training]
        mean, deviation = known.mean(axis=0), known.std(axis=0)
        components, penalties = trait_basis((known - mean) / deviation, sharing)
        fits = []
        for kernel in kernels:
            values, vectors = np.linalg.eigh(kernel[np.ix_(self.training, self.training)])
            dual = vectors @ (vectors.T @ ((known - mean) / deviation) @ components / (values[:, None] + penalties))
            fits.append(kernel[np.ix_(~self.training, self.training)] @ dual @ components.T)
        return np.asarray(mean + deviation * np.mean(fits, axis=0))
