"""Committing new submissions. All that are waiting go in one transaction, and share any wait for its lock."""

import asyncio
from collections import deque
from concurrent.futures import Future, ThreadPoolExecutor
from uuid import UUID

from django import db
from django.db import transaction

from ..models import Submission
from ..shared import backlog, database, metrics
from ..worker import dispatch
from ..worker.scheduler import Urgency
from ..worker.submission import Job

_WRITER = ThreadPoolExecutor(1, "writer")
_MOST = 500

_unsaved: deque[tuple[Submission, Future[bool]]] = deque()


async def accept(submission: Submission) -> None:
    """Returns once the row is committed, or was there already."""
    stored: Future[bool] = Future()
    _unsaved.append((submission, stored))
    _WRITER.submit(_flush)
    try:
        if not await asyncio.wrap_future(stored):
            raise backlog.busy()
    except db.Error as error:
        raise database.refusal(error) from None


def _flush() -> None:
    taken = [_unsaved.popleft() for _ in range(min(len(_unsaved), _MOST))]
    if not (wanted := [(row, stored) for row, stored in taken if stored.set_running_or_notify_cancel()]):
        return
    try:
        old, new = _store({row.id: row for row, _ in wanted})
    except Exception as error:
        for _, stored in wanted:
            stored.set_exception(error)
        return
    for row, stored in wanted:
        stored.set_result(row.id in old or row.id in new)
    for key in new:
        dispatch.send(Job(key), Urgency.SUBMISSION)
    metrics.ACCEPTED.inc(len(new))


@database.borrowed()
@transaction.atomic
def _store(rows: dict[UUID, Submission]) -> tuple[set[UUID], list[UUID]]:
    old = set(Submission.objects.filter(id__in=rows).values_list("id", flat=True))
    new = [key for key in rows if key not in old][: max(backlog.room(), 0)]
    # Another web process may be storing the same resend.
    Submission.objects.bulk_create(
        [rows[key] for key in new], update_conflicts=True, unique_fields=["id"], update_fields=["visitor"]
    )
    return old, new
