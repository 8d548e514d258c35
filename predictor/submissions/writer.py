"""New submissions are stored by group commit: all that are waiting share one transaction and one wait for its lock."""

import asyncio
from collections import deque
from concurrent.futures import Future, ThreadPoolExecutor
from uuid import UUID

from django import db
from django.db import transaction

from ..models import Submission
from ..shared import backlog, database, metrics
from ..worker import dispatch
from ..worker.scheduler import Priority
from ..worker.submission import SubmissionJob

_WRITER = ThreadPoolExecutor(1, "writer")
_MAX_PER_COMMIT = 500

_unsaved: deque[tuple[Submission, Future[bool]]] = deque()


async def accept(submission: Submission) -> None:
    """Return once the submission is committed, or was stored already."""
    future: Future[bool] = Future()
    _unsaved.append((submission, future))
    _WRITER.submit(_flush)
    try:
        if not await asyncio.wrap_future(future):
            raise backlog.busy_error()
    except db.Error as error:
        raise database.storage_error(error) from None


def _flush() -> None:
    taken = [_unsaved.popleft() for _ in range(min(len(_unsaved), _MAX_PER_COMMIT))]
    awaited = [(row, future) for row, future in taken if future.set_running_or_notify_cancel()]
    if not awaited:
        return
    try:
        existing_keys, new_keys = _store({row.id: row for row, _ in awaited})
    except Exception as error:
        for _, future in awaited:
            future.set_exception(error)
        return
    for row, future in awaited:
        future.set_result(row.id in existing_keys or row.id in new_keys)
    for key in new_keys:
        dispatch.send(SubmissionJob(key), Priority.SUBMISSION)
    metrics.ACCEPTED.inc(len(new_keys))


@database.borrowed_connection()
@transaction.atomic
def _store(rows: dict[UUID, Submission]) -> tuple[set[UUID], list[UUID]]:
    """Store as many rows as the backlog has room for. Return the keys that existed, and those that were added."""
    existing_keys = set(Submission.objects.filter(id__in=rows).values_list("id", flat=True))
    new_keys = [key for key in rows if key not in existing_keys][: max(backlog.free_slots(), 0)]
    # Another web process may be storing the same resend.
    Submission.objects.bulk_create(
        [rows[key] for key in new_keys], update_conflicts=True, unique_fields=["id"], update_fields=["visitor"]
    )
    return existing_keys, new_keys
