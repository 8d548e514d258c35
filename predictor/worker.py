"""The thread of `serve` that does the scoring. Jobs take turns, a window each, so a long text holds nobody up."""

import asyncio
import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager
from queue import SimpleQueue
from threading import Event, Thread
from uuid import UUID

from django.db import DatabaseError, connection

from . import notices
from .jobs import Job
from .models import Submission
from .scoring.scorer import Scorer

logger = logging.getLogger(__name__)

_turns: SimpleQueue[UUID | Job | None] = SimpleQueue()
_running = Event()


def enqueue(key: UUID) -> None:
    _turns.put(key)


def is_running() -> bool:
    return _running.is_set()


@contextmanager
def running(scorer: Scorer, loop: asyncio.AbstractEventLoop) -> Iterator[None]:
    """Starts with the rows that an earlier process left unfinished."""
    unfinished = Submission.objects.filter(status=Submission.Status.PENDING).order_by("created_at")
    for key in unfinished.values_list("id", flat=True):
        enqueue(key)
    thread = Thread(target=_work, args=(scorer, loop), name="worker")
    _running.set()
    thread.start()
    try:
        yield
    finally:
        _running.clear()
        _turns.put(None)
        thread.join()


def _work(scorer: Scorer, loop: asyncio.AbstractEventLoop) -> None:
    try:
        while (turn := _turns.get()) and is_running():
            job = Job(scorer, turn) if isinstance(turn, UUID) else turn
            try:
                partial = job.step()
            except DatabaseError as error:
                logger.error("The database refused the worker, which will try again: %s", error)
                connection.close()
                time.sleep(1)
                _turns.put(job)
                continue
            # The in-memory layer is not thread-safe, so notices are sent from the server's loop.
            asyncio.run_coroutine_threadsafe(notices.publish(job.key, partial), loop)
            if partial:
                _turns.put(job)
    finally:
        _running.clear()
