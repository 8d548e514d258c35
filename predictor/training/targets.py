"""Labels of any kind as standard scores, and the way back to each trait's logit."""

from collections.abc import Sequence
from statistics import NormalDist

import numpy as np

from ..scoring.traits import Floats, Scale
from .corpora import Author, Corpus

_NORMAL = NormalDist()
_ASSUMED_DEVIATION = 0.2  # as a share of the scale, for a trait that has only yes/no labels


class Targets:
    """Fitted on the given authors alone."""

    def __init__(
        self, authors: Sequence[Author], corpora: Sequence[Corpus], bounds: dict[str, tuple[float, float]]
    ) -> None:
        self.scales: dict[str, Scale] = {}
        self._deviations: dict[str, float] = {}
        self._yes_shares: dict[tuple[int, str], float] = {}
        for trait, (low, high) in bounds.items():
            if not any(trait in corpus.binary for corpus in corpora):
                continue
            real = real_scores(authors, corpora, trait)
            self.scales[trait] = Scale(low=low, high=high, mean=float(np.mean(real or [low, high])))
            self._deviations[trait] = float(np.std(real or [0])) or _ASSUMED_DEVIATION * (high - low)
            for index, corpus in enumerate(corpora):
                if corpus.binary.get(trait):
                    share = np.mean([author.labels[trait] for author in authors if author.corpus == index])
                    self._yes_shares[index, trait] = float(share.clip(0.01, 0.99))

        spans = np.array([scale.high - scale.low for scale in self.scales.values()])
        means = (np.array([scale.mean - scale.low for scale in self.scales.values()]) / spans).clip(0.01, 0.99)
        self.bias: Floats = np.log(means / (1 - means))
        self.deviations: Floats = np.array(list(self._deviations.values()))
        # What one standard deviation is worth in logits, by the sigmoid's slope at the mean.
        self.unit: Floats = self.deviations / (spans * means * (1 - means))

    def of(self, authors: Sequence[Author]) -> Floats:
        """[authors, traits], NaN where an author has no label."""
        return np.array([[self._standard(author, trait) for trait in self.scales] for author in authors])

    def as_label(self, trait: str, score: float) -> float:
        """The score itself or, for the first corpus's yes/no labels, the chance of yes that it stands for."""
        share = self._yes_shares.get((0, trait))
        return score if share is None else share_of_yes(score, self.scales[trait], share)

    def _standard(self, author: Author, trait: str) -> float:
        label = author.labels.get(trait, np.nan)
        share = self._yes_shares.get((author.corpus, trait))
        if share is None:
            return (label - self.scales[trait].mean) / self._deviations[trait]
        # Yes is the mean of the top `share` of a normal distribution, and no the mean of the rest.
        height = _NORMAL.pdf(_NORMAL.inv_cdf(share))
        return label * height / share - (1 - label) * height / (1 - share)


def share_of_yes(score: float, scale: Scale, share: float = 0.5) -> float:
    """The way back from `Targets.of`, where this `share` of the training authors said yes."""
    standard = (score - scale.mean) / (_ASSUMED_DEVIATION * (scale.high - scale.low))
    return min(max(share + standard * share * (1 - share) / _NORMAL.pdf(_NORMAL.inv_cdf(share)), 0), 1)


def real_scores(authors: Sequence[Author], corpora: Sequence[Corpus], trait: str) -> list[float]:
    """The questionnaire scores of those who have one, as opposed to yes or no."""
    return [author.labels[trait] for author in authors if corpora[author.corpus].binary.get(trait) is False]
