"""Only so much work may wait. Past that, new work is refused instead of waiting without end."""

from django.conf import settings
from django.db.models import F, QuerySet, Sum

from inkling.core.errors import InputError

from ..models import Batch, Submission

ROWS_PER_SUBMISSION = 50


def busy_error(seconds: int = 10) -> InputError:
    return InputError(
        "busy", f"The site has too much to do, and took nothing. Try again in {seconds} seconds.", seconds
    )


def pending_submissions(urgent: bool = True) -> QuerySet[Submission]:
    # Django would write a bare `urgent`, for which SQLite uses no index.
    return Submission.objects.filter(status=Submission.Status.PENDING, urgent__in=[urgent])


def pending_batches() -> QuerySet[Batch]:
    return Batch.objects.filter(status=Batch.Status.PENDING)


def unscored_row_count() -> int:
    return pending_batches().aggregate(left=Sum(F("total") - F("scored")))["left"] or 0


def free_slots() -> int:
    """Return how many more submissions may be accepted. It can be below zero."""
    return settings.INKLING_BACKLOG - pending_submissions().count()


def check_room_for_batch() -> None:
    if unscored_row_count() >= ROWS_PER_SUBMISSION * settings.INKLING_BACKLOG:
        raise busy_error(120)
