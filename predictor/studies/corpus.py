"""The approved texts that were given to research, as a table for `train` and `compare`."""

import hashlib
from collections.abc import Iterator
from typing import Any

from django.db.models import QuerySet

from inkling.core.demographics import FIELDS
from inkling.core.text import fingerprint, normalise
from inkling.core.traits import TRAITS

from ..models import Answers, Submission
from . import consent


def exportable(name: str) -> QuerySet[Submission]:
    answered = Answers.objects.filter(questionnaire=name).values("visitor")
    return consent.given().filter(review=Submission.State.APPROVED, visitor__in=answered)


def header(name: str) -> list[str]:
    scores = Answers.objects.filter(questionnaire=name).values_list("scores", flat=True).last() or {}
    return ["id", "author", "text", *FIELDS, *(trait for trait in TRAITS if trait in scores), "came_first"]


def rows(name: str) -> Iterator[dict[str, Any]]:
    """No cell leads back to a submission or a cookie. A text that was saved twice, or pooled, stands once."""
    found = exportable(name)
    answers = {
        each.visitor: each for each in Answers.objects.filter(questionnaire=name, visitor__in=found.values("visitor"))
    }
    seen: set[str] = set()
    for row in found.order_by("created_at").iterator():
        author = hashlib.sha256(f"author {row.visitor}".encode()).hexdigest()[:12]
        for text in row.texts:
            key = f"{author}-{fingerprint(normalise(text))[:8]}"
            if key not in seen and (own := answers.get(row.visitor)):
                seen.add(key)
                yield {
                    "id": key,
                    "author": f"a{author}",
                    "text": text,
                    **row.demographics,
                    **own.scores,
                    "came_first": own.came_first,
                }
