"""Labels of any kind as standard scores, and the way back to each trait's logit."""

from collections.abc import Sequence
from statistics import NormalDist

import numpy as np

from ..core.traits import Floats, Scale
from .corpora import Author, Corpus

_NORMAL = NormalDist()
_ASSUMED_DEVIATION = 0.2  # as a share of the scale, for a trait that has only yes/no labels


class Targets:
    """Fitted on the given authors alone.

    Corpora differ in questionnaire and in sample, so a label is standardised within its own corpus. Scores are given
    on the scale of the trait's reference corpus, with that corpus's mean and standard deviation (linear equating).
    """

    def __init__(self, authors: Sequence[Author], corpora: Sequence[Corpus]) -> None:
        self._norms: dict[tuple[int, str], tuple[float, float]] = {}  # the mean and the standard deviation
        self._yes_shares: dict[tuple[int, str], float] = {}
        for index, corpus in enumerate(corpora):
            for trait, binary in corpus.binary.items():
                labels = np.array([author.labels[trait] for author in authors if author.corpus == index])
                low, high = corpus.bounds[trait]
                if binary:
                    self._yes_shares[index, trait] = float(labels.mean().clip(0.01, 0.99))
                else:
                    deviation = float(labels.std()) or _ASSUMED_DEVIATION * (high - low)
                    self._norms[index, trait] = float(labels.mean()), deviation

        self.scales: dict[str, Scale] = {}
        self._deviations: dict[str, float] = {}
        for trait in corpora[0].bounds:
            if any(trait in corpus.binary for corpus in corpora):
                reference = reference_corpus(corpora, trait) or 0
                low, high = corpora[reference].bounds[trait]
                assumed = ((low + high) / 2, _ASSUMED_DEVIATION * (high - low))
                mean, self._deviations[trait] = self._norms.get((reference, trait), assumed)
                self.scales[trait] = Scale(low=low, high=high, mean=mean)

        spans = np.array([scale.high - scale.low for scale in self.scales.values()])
        means = (np.array([scale.mean - scale.low for scale in self.scales.values()]) / spans).clip(0.01, 0.99)
        self.bias: Floats = np.log(means / (1 - means))
        self.deviations: Floats = np.array(list(self._deviations.values()))
        # What one standard deviation is worth in logits, by the sigmoid's slope at the mean.
        self.unit: Floats = self.deviations / (spans * means * (1 - means))

    def of(self, authors: Sequence[Author]) -> Floats:
        """[authors, traits], NaN where an author has no label."""
        return np.array([[self.standard(author, trait) for trait in self.scales] for author in authors])

    def equated(self, author: Author) -> dict[str, float]:
        """The author's real scores on the scales in which scores are given. Yes/no labels are left out."""
        equated = {}
        for trait, scale in self.scales.items():
            if (author.corpus, trait) in self._norms:
                score = scale.mean + self._deviations[trait] * self.standard(author, trait)
                equated[trait] = round(min(max(score, scale.low), scale.high), 9)
        return equated

    def as_label(self, trait: str, score: float) -> float:
        """The score itself or, for the first corpus's yes/no labels, the chance of yes that it stands for."""
        share = self._yes_shares.get((0, trait))
        return score if share is None else share_of_yes(score, self.scales[trait], share)

    def standard(self, author: Author, trait: str) -> float:
        if trait not in author.labels:
            return np.nan
        label = author.labels[trait]
        if (author.corpus, trait) in self._norms:
            mean, deviation = self._norms[author.corpus, trait]
            return (label - mean) / deviation
        # Yes is the mean of the top `share` of a normal distribution, and no the mean of the rest.
        share = self._yes_shares[author.corpus, trait]
        height = _NORMAL.pdf(_NORMAL.inv_cdf(share))
        return label * height / share - (1 - label) * height / (1 - share)


def share_of_yes(score: float, scale: Scale, share: float = 0.5) -> float:
    """The way back from `Targets.of`, where this `share` of the training authors said yes."""
    standard = (score - scale.mean) / (_ASSUMED_DEVIATION * (scale.high - scale.low))
    return min(max(share + standard * share * (1 - share) / _NORMAL.pdf(_NORMAL.inv_cdf(share)), 0), 1)


def reference_corpus(corpora: Sequence[Corpus], trait: str) -> int | None:
    """The first that has questionnaire scores for the trait, as opposed to yes or no."""
    return next((index for index, corpus in enumerate(corpora) if corpus.binary.get(trait) is False), None)
