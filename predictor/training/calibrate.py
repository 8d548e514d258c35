"""Out-of-fold scores to a bundle's calibration."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from ..scoring.calibration import PERCENTS, Calibration, Case, Outcome, Quantiles
from ..scoring.usage import Usage
from .corpora import Corpus
from .crossvalidation import HeldOut
from .metrics import correlations, with_interval
from .targets import real_scores

_LENGTHS = (50, 120, 250, 500)  # words at which one case ends and the next begins
_MIN_AUTHORS = 50


def calibrate(
    held_out: Sequence[HeldOut], corpora: Sequence[Corpus], usage: Usage, means: dict[str, float]
) -> Calibration:
    """For a model with these training `means`. Each fold's model had its own, which is exchanged for them."""
    groups: dict[tuple[int, bool, int], list[HeldOut]] = defaultdict(list)
    distinct = {(each.view.author, each.view.situation, each.view.windows): each for each in held_out}
    for (_, (corpus, prompted, words), _), each in distinct.items():
        groups[corpus, prompted, bisect_right(_LENGTHS, words)].append(each)

    # A small corpus keeps its fullest cases, whose wide intervals then say how little they rest on.
    sizes = {key: len({each.view.author for each in group}) for key, group in groups.items()}
    cases = [
        _case(group, corpora, sizes[key], means)
        for key, group in sorted(groups.items())
        if sizes[key] >= min(_MIN_AUTHORS, max(size for other, size in sizes.items() if other[0] == key[0]))
    ]
    authors = list(dict.fromkeys(each.view.author for each in held_out))
    people = {trait: real_scores(authors, corpora, trait) for trait in held_out[0].scores}
    return Calibration(people={t: _quantiles(real) for t, real in people.items() if real}, cases=cases, usage=usage)


def _case(group: list[HeldOut], corpora: Sequence[Corpus], size: int, means: dict[str, float]) -> Case:
    corpus, prompted, _ = group[0].view.situation
    authors = [each.view.author for each in group]
    # Among n authors, a new one falls below the kth with probability k / (n + 1), so the ends move out a little.
    tail = max(100 * (0.1 * (size + 1) - 1) / max(size - 1, 1), 0)
    traits = {}
    for trait in group[0].scores:
        scores = np.array([each.scores[trait] - each.means[trait] + means[trait] for each in group])
        traits[trait] = outcome = Outcome(scores=_quantiles(scores.tolist()), misses=None, correlation=None)
        if trait in corpora[corpus].binary:
            labels = np.array([author.labels[trait] for author in authors])
            outcome.correlation = with_interval(correlations(scores, labels, [author.key for author in authors]))
            if not corpora[corpus].binary[trait]:
                outcome.misses = tuple(np.percentile(labels - scores, [tail, 100 - tail]).round(3).tolist())
    words = round(np.median([each.view.words for each in group]))
    return Case(corpus=corpus, prompted=prompted, words=words, authors=size, traits=traits)


def _quantiles(values: list[float]) -> Quantiles:
    return tuple(np.percentile(values, PERCENTS).round(3).tolist())
