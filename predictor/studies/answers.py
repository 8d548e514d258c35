"""A visitor's own answers."""

from collections.abc import Mapping

from django.http import HttpRequest

from inkling.core.errors import InputError

from ..models import Answers, Submission
from ..shared import visitors
from .questionnaire import offered


def has_seen_scores(request: HttpRequest) -> bool:
    """A preview leaves no row and a result may be deleted, so the browser also carries a mark."""
    visitor = visitors.of(request.COOKIES) or "nobody"
    return visitors.SEEN in request.COOKIES or Submission.objects.filter(visitor=visitor).exists()


def store(request: HttpRequest, name: str, given: Mapping[int, str]) -> None:
    """The first answers stay, as later ones would know the scores."""
    form = offered()[name]
    if not (visitor := visitors.of(request.COOKIES)):
        raise InputError("invalid_request", "Your browser must keep this site's cookie, or the answers are nobody's.")
    choices = {str(value) for value in range(1, len(form.scale) + 1)}
    if missing := [str(number) for number, value in given.items() if value not in choices]:
        raise InputError("invalid_request", f"Please answer every item. Still open: {', '.join(missing)}.")
    values = [int(value) for value in given.values()]
    first = Answers.First.PREDICTION if has_seen_scores(request) else Answers.First.QUESTIONNAIRE
    fields = {"values": values, "scores": form.scores(values), "came_first": first}
    Answers.objects.get_or_create(fields, visitor=visitor, questionnaire=name)


def scores_of(visitor: str) -> dict[str, float]:
    """For a trait that two questionnaires measure, the earlier one's."""
    rows = Answers.objects.filter(visitor=visitor).order_by("-created_at") if visitor else []
    return {trait: score for row in rows for trait, score in row.scores.items()}
