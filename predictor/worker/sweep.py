"""Finding the rows that nobody is going to read: their worker died, or their message was lost.

Sending a row twice does no harm, as only one job can claim it.
"""

from datetime import timedelta

from django.utils import timezone

from ..models import BatchRow, Submission
from ..shared import backlog
from . import claims, dispatch, heartbeat
from .batch import BatchJob
from .scheduler import Urgency
from .submission import Job

_OVERDUE = timedelta(seconds=30)
_MOST_OVERDUE = 20  # in a long backlog every row is overdue, and few are lost
_MOST = 5000


def sweep() -> None:
    _release()
    for urgency in (Urgency.SUBMISSION, Urgency.BULK):
        urgent = urgency == Urgency.SUBMISSION
        free = backlog.submissions(urgent).filter(claim="").order_by("queued_at").values_list("id", flat=True)
        if not dispatch.is_waiting(urgency):
            batches = [] if urgent else backlog.batches().values_list("id", flat=True)
            jobs: list[Job | BatchJob] = [*map(BatchJob, batches), *map(Job, free[:_MOST])]
        else:
            jobs = [*map(Job, free.filter(queued_at__lt=timezone.now() - _OVERDUE)[:_MOST_OVERDUE])] if urgent else []
        for job in jobs:
            dispatch.send(job, urgency)


def _release() -> None:
    for rows in (Submission.objects.all(), BatchRow.objects.all()):
        # In this order: a worker is known to be alive before it claims anything.
        if orphaned := claims.orphaned(claims.held(rows), heartbeat.workers()):
            rows.filter(claim__in=orphaned).update(claim="")
