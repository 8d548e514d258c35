"""How well this site's predictions agree with its visitors' own questionnaires."""

import math
from collections import defaultdict
from typing import Any

import numpy as np

from inkling.core.text import normalise
from inkling.core.traits import TRAITS

from ..models import Answers, Result, Submission
from ..shared import site_model
from . import consent

MOST_TEXTS = 2000
_LEAST_VISITORS = 4

Pairs = list[tuple[float, float]]


def correlation(pairs: Pairs) -> dict[str, float]:
    """With Fisher's 95% interval. Too few, or a side that does not vary, give only `n`."""
    if len(pairs) < _LEAST_VISITORS or not np.ptp(pairs, axis=0).all():
        return {"n": len(pairs)}
    r, reach = float(np.corrcoef(np.transpose(pairs))[0, 1]), 1.96 / math.sqrt(len(pairs) - 3)
    centre = math.atanh(min(max(r, -1 + 1e-12), 1 - 1e-12))
    return {"n": len(pairs), "r": r, "low": math.tanh(centre - reach), "high": math.tanh(centre + reach)}


def figures() -> dict[str, Any]:
    """A visitor counts once, with the mean of their texts' scores from this model, unless it was trained on them."""
    bundle = site_model.bundle()
    usable = (
        consent.given().exclude(review=Submission.State.REJECTED).filter(visitor__in=Answers.objects.values("visitor"))
    )
    newest = usable.filter(model=bundle.version).order_by("-consented_at").values("id")[:MOST_TEXTS]
    latest = {
        each.submission_id: each
        for each in Result.objects.filter(submission__in=newest).select_related("submission").order_by("id")
    }
    by_visitor: dict[str, list[Result]] = defaultdict(list)
    for result in latest.values():
        by_visitor[result.submission.visitor].append(result)
    texts = {
        visitor: [normalise(t) for each in own for t in each.submission.texts] for visitor, own in by_visitor.items()
    }
    seen = bundle.trained_on(texts)

    answers: dict[tuple[str, str], Answers] = {}  # by trait and visitor: the earliest
    for row in Answers.objects.filter(visitor__in=by_visitor.keys() - seen).order_by("-created_at"):
        answers |= {(trait, row.visitor): row for trait in row.scores}
    rows = []
    for trait in bundle.manifest.traits:
        everyone: Pairs = []
        unswayed: Pairs = []
        for visitor, own in by_visitor.items():
            if found := answers.get((trait, visitor)):
                everyone.append(
                    (np.mean([each.content["scores"][trait]["score"] for each in own]), found.scores[trait])
                )
                unswayed += everyone[-1:] * (found.came_first == Answers.First.QUESTIONNAIRE)
        if everyone:
            rows.append({"trait": TRAITS[trait], "groups": [correlation(everyone), correlation(unswayed)]})
    return {"rows": rows, "seen": len(seen), "most": MOST_TEXTS}
