"""The approved texts that were given to research are exported as a table for `train` and `compare`."""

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
    """Yield a row for each distinct text of each author. No cell leads back to a submission or a cookie."""
    submissions = exportable(name)
    all_answers = Answers.objects.filter(questionnaire=name, visitor__in=submissions.values("visitor"))
    answers_by_visitor = {answers.visitor: answers for answers in all_answers}
    seen: set[str] = set()
    for submission in submissions.order_by("created_at").iterator():
        answers = answers_by_visitor.get(submission.visitor)
        if answers is None:
            continue
        author = hashlib.sha256(f"author {submission.visitor}".encode()).hexdigest()[:12]
        for text in submission.texts:
            key = f"{author}-{fingerprint(normalise(text))[:8]}"
            if key not in seen:
                seen.add(key)
                yield {
                    "id": key,
                    "author": f"a{author}",
                    "text": text,
                    **submission.demographics,
                    **answers.scores,
                    "came_first": answers.came_first,
                }
