"""The sweep queues the rows that nobody is going to score, because their worker died or their message was lost.

Queueing a row twice does no harm, as only one job can claim it.
"""

from datetime import timedelta

from django.utils import timezone

from ..models import BatchRow, Submission
from ..shared import backlog
from . import claims, dispatch, heartbeat
from .batch import BatchJob
from .scheduler import Priority
from .submission import SubmissionJob

_OVERDUE = timedelta(seconds=30)
_MAX_OVERDUE_JOBS = 20  # in a long backlog every row is overdue, and few are lost
_MAX_JOBS = 5000


def sweep() -> None:
    _release_orphaned_claims()
    for priority in (Priority.SUBMISSION, Priority.BULK):
        for job in _lost_jobs(priority):
            dispatch.send(job, priority)


def _lost_jobs(priority: Priority) -> list[dispatch.StoredJob]:
    urgent = priority == Priority.SUBMISSION
    unclaimed = backlog.pending_submissions(urgent).filter(claim="").order_by("queued_at").values_list("id", flat=True)
    jobs: list[dispatch.StoredJob] = []
    if not dispatch.is_waiting(priority):  # the queue is empty, so no job is on its way for any of these
        if not urgent:
            jobs.extend(BatchJob(key) for key in backlog.pending_batches().values_list("id", flat=True))
        jobs.extend(SubmissionJob(key) for key in unclaimed[:_MAX_JOBS])
    elif urgent:
        overdue = unclaimed.filter(queued_at__lt=timezone.now() - _OVERDUE)
        jobs.extend(SubmissionJob(key) for key in overdue[:_MAX_OVERDUE_JOBS])
    return jobs


def _release_orphaned_claims() -> None:
    for rows in (Submission.objects.all(), BatchRow.objects.all()):
        # The claims are read first: a worker sends a heartbeat before it claims, so a new one is not taken for dead.
        if orphaned := claims.orphaned(claims.held(rows), heartbeat.workers()):
            rows.filter(claim__in=orphaned).update(claim="")
