"""A method whose features go to one of the learners."""

from abc import abstractmethod
from collections.abc import Sequence

import numpy as np

from ..core.traits import Floats
from ..training.findings import Finding
from . import fitted
from .method import Arrays, Method, Sample, Task

_TOP = 8


class Learned(Method):
    @abstractmethod
    def features(self, samples: Sequence[Sample]) -> Floats:
        """[samples, features], NaN where one is not known."""

    def fit(self, task: Task) -> Arrays:
        from .learners import learn  # scoring needs no scikit-learn

        features = self.features(task.samples)
        scaling = fitted.scaling_of(features)
        return scaling | learn(fitted.scaled(scaling, features), task)

    def predict(self, weights: Arrays, samples: Sequence[Sample]) -> Floats:
        features = fitted.scaled(weights, self.features(samples))
        return np.array([fitted.predict(each, features) for each in fitted.parted(weights)]).T

    def findings(self, weights: Arrays, traits: Sequence[str]) -> list[Finding]:
        def top(own: Arrays) -> list[str]:
            importance = fitted.importance(own, len(self.names))
            signs = np.where(own["weight"] > 0, " (+)", " (-)") if "weight" in own else [""] * len(importance)
            return [f"{self.names[at]}{signs[at]}" for at in np.argsort(-importance)[:_TOP] if importance[at]]

        return [Finding(t, top(own)) for t, own in zip(traits, fitted.parted(weights), strict=True)]
