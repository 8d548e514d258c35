"""A visitor's answers to questionnaires are stored and read here."""

from collections.abc import Mapping

from django.http import HttpRequest

from inkling.core.errors import InputError

from ..models import Answers, Submission
from ..shared import visitors
from .questionnaire import offered


def has_seen_scores(request: HttpRequest) -> bool:
    """Return whether this browser has shown a prediction.

    A preview leaves no row and a result may be deleted, so a cookie records it too.
    """
    visitor = visitors.id_for_queries(request)
    return visitors.SEEN_COOKIE in request.COOKIES or Submission.objects.filter(visitor=visitor).exists()


def store(request: HttpRequest, name: str, posted: Mapping[int, str]) -> None:
    """Store the answers, which are given by item number.

    A visitor's first answers are never replaced, because by then they have seen their scores.
    """
    questionnaire = offered()[name]
    visitor = visitors.id_of(request.COOKIES)
    if not visitor:
        raise InputError("invalid_request", "Your browser must keep this site's cookie, or the answers are nobody's.")
    choices = {str(value) for value in range(1, len(questionnaire.scale) + 1)}
    if missing := [str(number) for number, value in posted.items() if value not in choices]:
        raise InputError("invalid_request", f"Please answer every item. Still open: {', '.join(missing)}.")
    values = [int(value) for value in posted.values()]
    came_first = Answers.First.PREDICTION if has_seen_scores(request) else Answers.First.QUESTIONNAIRE
    fields = {"values": values, "scores": questionnaire.scores(values), "came_first": came_first}
    Answers.objects.get_or_create(fields, visitor=visitor, questionnaire=name)


def scores_of(visitor: str) -> dict[str, float]:
    """Return the visitor's scores by trait. Where two questionnaires measure a trait, the earlier one counts."""
    rows = Answers.objects.filter(visitor=visitor).order_by("-created_at") if visitor else []
    return {trait: score for row in rows for trait, score in row.scores.items()}
