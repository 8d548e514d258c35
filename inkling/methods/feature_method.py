"""Holds the base class of methods that compute a table of features and pass it to the recipe's learner."""

from abc import abstractmethod
from collections.abc import Sequence

import numpy as np

from ..core.traits import Floats
from ..training.findings import Finding
from . import fitted
from .method import Arrays, Method, Sample, TrainingSet

_FEATURES_SHOWN = 8


class FeatureMethod(Method):
    @abstractmethod
    def features(self, samples: Sequence[Sample]) -> Floats:
        """Return [samples, features], with NaN where a value is not known."""

    def fit(self, training_set: TrainingSet) -> Arrays:
        from .learners import learn  # scoring needs no scikit-learn

        features = self.features(training_set.samples)
        scaling = fitted.fit_scaling(features)
        return scaling | learn(fitted.standardise(scaling, features), training_set)

    def predict(self, weights: Arrays, samples: Sequence[Sample]) -> Floats:
        features = fitted.standardise(weights, self.features(samples))
        return np.array([fitted.predict(model, features) for model in fitted.unpack(weights)]).T

    def findings(self, weights: Arrays, traits: Sequence[str]) -> list[Finding]:
        models = fitted.unpack(weights)
        return [Finding(trait, self._top_features(model)) for trait, model in zip(traits, models, strict=True)]

    def _top_features(self, model: Arrays) -> list[str]:
        """Name the most important features, each with its sign if the model is linear."""
        importance = fitted.importance(model, len(self.feature_names))
        names = []
        for index in np.argsort(-importance)[:_FEATURES_SHOWN]:
            if not importance[index]:
                continue
            name = self.feature_names[index]
            if "weight" in model:
                name += " (+)" if model["weight"][index] > 0 else " (-)"
            names.append(name)
        return names
