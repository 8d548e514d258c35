"""Out-of-fold scores to a bundle's calibration."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from ..scoring.calibration import PERCENTS, Calibration, Case, Outcome, Quantiles
from ..scoring.usage import Usage
from ..training.corpora import Author, Corpus
from ..training.crossvalidation import HeldOut
from ..training.targets import reference_corpus
from .metrics import correlations, with_interval

_LENGTHS = (50, 120, 250, 500)  # words at which one case ends and the next begins
_MIN_AUTHORS = 50

Key = tuple[int, bool, int]  # the corpus, whether there is a prompt, and the class of length


def calibrate(
    held_out: Sequence[HeldOut],
    left_out: Sequence[HeldOut],
    corpora: Sequence[Corpus],
    usage: Usage,
    means: dict[str, float],
    with_r: bool = True,
) -> Calibration:
    """For a model with these training `means`. Each fold's model had its own, which is exchanged for them.

    The scores of corpora that were `left_out` whole are put together as the cases for writing of any other kind.
    """
    of_any_kind: dict[Key, list[HeldOut]] = defaultdict(list)
    by_left_out_corpus = _groups(left_out)
    for (_, prompted, length), group in by_left_out_corpus.items():
        of_any_kind[len(corpora), prompted, length] += group

    def cases(groups: dict[Key, list[HeldOut]], with_r: bool) -> list[Case]:
        return [_case(key, group, means, with_r) for key, group in sorted(groups.items())]

    authors = list(dict.fromkeys(scored.view.author for scored in held_out))
    return Calibration(
        people=_people(authors, corpora, list(means)),
        cases=cases(_groups(held_out), with_r) + cases(of_any_kind, False),
        left_out=cases(by_left_out_corpus, with_r),
        usage=usage,
    )


def _groups(held_out: Sequence[HeldOut]) -> dict[Key, list[HeldOut]]:
    groups: dict[Key, list[HeldOut]] = defaultdict(list)
    distinct = {(scored.view.author, scored.view.situation, scored.view.windows): scored for scored in held_out}
    for (_, (corpus, prompted, words), _), scored in distinct.items():
        groups[corpus, prompted, bisect_right(_LENGTHS, words)].append(scored)

    # A small corpus keeps its fullest cases, whose wide intervals then say how little they rest on.
    sizes = {key: len({scored.view.author for scored in group}) for key, group in groups.items()}
    return {
        key: group
        for key, group in groups.items()
        if sizes[key] >= min(_MIN_AUTHORS, max(size for other, size in sizes.items() if other[0] == key[0]))
    }


def _people(authors: Sequence[Author], corpora: Sequence[Corpus], traits: list[str]) -> dict[str, Quantiles]:
    people = {}
    for trait in traits:
        if (reference := reference_corpus(corpora, trait)) is not None:
            people[trait] = _quantiles([author.labels[trait] for author in authors if author.corpus == reference])
    return people


def _case(key: Key, group: list[HeldOut], means: dict[str, float], with_r: bool) -> Case:
    authors = [scored.view.author for scored in group]
    traits = {}
    for trait, mean in means.items():
        scores = [scored.scores[trait] - scored.means[trait] + mean for scored in group]
        misses = _misses(group, scores, trait)
        traits[trait] = outcome = Outcome(scores=_quantiles(scores), misses=misses, correlation=None)
        if with_r and trait in authors[0].labels:
            labels = np.array([author.labels[trait] for author in authors])
            outcome.correlation = with_interval(correlations(np.array(scores), labels, [a.key for a in authors]))
    words = round(np.median([scored.view.words for scored in group]))
    return Case(corpus=key[0], prompted=key[1], words=words, authors=len(set(authors)), traits=traits)


def _misses(group: list[HeldOut], scores: list[float], trait: str) -> tuple[float, float] | None:
    """The 10th and the 90th percentile of real score minus score."""
    known = [(scored, score) for scored, score in zip(group, scores, strict=True) if trait in scored.equated]
    if not known:
        return None
    # Each author counts once, however many texts they wrote. Among n authors, a new one falls below the kth with
    # probability k / (n + 1), so the ends move out a little.
    texts = Counter(scored.view.author for scored, _ in known)
    weights = [1 / texts[scored.view.author] for scored, _ in known]
    tail = max((0.1 * (len(texts) + 1) - 1) / max(len(texts) - 1, 1), 0)
    misses = [scored.equated[trait] - score for scored, score in known]
    low, high = np.quantile(misses, [tail, 1 - tail], weights=weights, method="inverted_cdf")
    return round(float(low), 3), round(float(high), 3)


def _quantiles(values: list[float]) -> Quantiles:
    return tuple(np.percentile(values, PERCENTS).round(3).tolist())
