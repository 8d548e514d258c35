"""The dashboard shows how well the site's predictions agree with its visitors' questionnaires."""

import math
from collections import defaultdict
from typing import Any

import numpy as np

from inkling.core.text import normalise
from inkling.core.traits import TRAITS

from ..models import Answers, Result, Submission
from ..shared import site_model
from . import consent

MAX_TEXTS = 2000
_MIN_VISITORS = 4

Pairs = list[tuple[float, float]]


def correlation(pairs: Pairs) -> dict[str, float]:
    """Return Pearson's r with its 95% interval by Fisher's z. Too few pairs, or a constant side, give only `n`."""
    if len(pairs) < _MIN_VISITORS or not np.ptp(pairs, axis=0).all():
        return {"n": len(pairs)}
    r = float(np.corrcoef(np.transpose(pairs))[0, 1])
    z = math.atanh(min(max(r, -1 + 1e-12), 1 - 1e-12))
    margin = 1.96 / math.sqrt(len(pairs) - 3)
    return {"n": len(pairs), "r": r, "low": math.tanh(z - margin), "high": math.tanh(z + margin)}


def figures() -> dict[str, Any]:
    """Correlate predictions with questionnaires, for all visitors and for those who answered before any score.

    A visitor counts once, with the mean of their texts' scores from this model, unless it was trained on them.
    """
    bundle = site_model.bundle()
    results_by_visitor = _results_by_visitor(bundle.version)
    texts = {
        visitor: [normalise(text) for result in results for text in result.submission.texts]
        for visitor, results in results_by_visitor.items()
    }
    trained_on = bundle.trained_on(texts)

    earliest_answers: dict[tuple[str, str], Answers] = {}  # by trait and visitor
    for row in Answers.objects.filter(visitor__in=results_by_visitor.keys() - trained_on).order_by("-created_at"):
        earliest_answers |= {(trait, row.visitor): row for trait in row.scores}

    rows = []
    for trait in bundle.manifest.traits:
        everyone: Pairs = []
        answered_first: Pairs = []
        for visitor, results in results_by_visitor.items():
            answers = earliest_answers.get((trait, visitor))
            if answers is None:
                continue
            predicted = np.mean([result.content["scores"][trait]["score"] for result in results])
            pair = (predicted, answers.scores[trait])
            everyone.append(pair)
            if answers.came_first == Answers.First.QUESTIONNAIRE:
                answered_first.append(pair)
        if everyone:
            rows.append({"trait": TRAITS[trait], "correlations": [correlation(everyone), correlation(answered_first)]})
    return {"rows": rows, "trained_on_count": len(trained_on), "max_texts": MAX_TEXTS}


def _results_by_visitor(version: str) -> dict[str, list[Result]]:
    """Return the latest result of each text that was given to research by a visitor who has answered."""
    answered = Answers.objects.values("visitor")
    usable = consent.given().exclude(review=Submission.State.REJECTED).filter(visitor__in=answered)
    newest = usable.filter(model=version).order_by("-consented_at").values("id")[:MAX_TEXTS]
    results = Result.objects.filter(submission__in=newest).select_related("submission").order_by("id")
    latest = {result.submission_id: result for result in results}
    by_visitor: dict[str, list[Result]] = defaultdict(list)
    for result in latest.values():
        by_visitor[result.submission.visitor].append(result)
    return by_visitor
