"""How much work may wait. Past that, new work is refused rather than kept waiting without end."""

from django.conf import settings
from django.db.models import F, QuerySet, Sum

from inkling.core.errors import InputError

from ..models import Batch, Submission

ROWS_PER_SUBMISSION = 50


def busy(seconds: int = 10) -> InputError:
    return InputError(
        "busy", f"The site has too much to do, and took nothing. Try again in {seconds} seconds.", seconds
    )


def submissions(urgent: bool = True) -> QuerySet[Submission]:
    # Django would write a bare `urgent`, for which SQLite uses no index.
    return Submission.objects.filter(status=Submission.Status.PENDING, urgent__in=[urgent])


def batches() -> QuerySet[Batch]:
    return Batch.objects.filter(status=Batch.Status.PENDING)


def rows() -> int:
    return batches().aggregate(left=Sum(F("total") - F("scored")))["left"] or 0


def room() -> int:
    return settings.INKLING_BACKLOG - submissions().count()


def check_rows() -> None:
    if rows() >= ROWS_PER_SUBMISSION * settings.INKLING_BACKLOG:
        raise busy(120)
