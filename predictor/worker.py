"""The thread of `serve` that does the scoring. Tasks take turns, a window each, so a long text holds nobody up."""

import asyncio
import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from enum import IntEnum
from itertools import count
from queue import Empty, PriorityQueue
from threading import Event, Thread
from typing import Any, Protocol
from uuid import UUID

from django.db import DatabaseError, connection
from django.db.models import Exists, OuterRef

from . import erasure, notices
from .batches.job import BatchJob
from .jobs import Job
from .models import Batch, Result, Submission
from .scoring.scorer import Scorer

logger = logging.getLogger(__name__)

_TIDY_SECONDS = 2


class Task(Protocol):
    key: UUID

    def step(self, scorer: Scorer) -> dict[str, Any] | None:
        """Do a little. Returns news for whoever waits, which may be empty, or None once there is no more to do."""


class Urgency(IntEnum):
    SUBMISSION = 0
    PREVIEW = 1
    BULK = 2


_turns: PriorityQueue[tuple[Urgency, int, Task | None]] = PriorityQueue()
_tickets = count()
_running = Event()


def enqueue(task: Task | None, urgency: Urgency) -> None:
    _turns.put((urgency, next(_tickets), task))


def is_running() -> bool:
    return _running.is_set()


@contextmanager
def running(scorer: Scorer, loop: asyncio.AbstractEventLoop) -> Iterator[None]:
    """Starts with what an earlier process left unfinished."""
    unfinished = Submission.objects.filter(status=Submission.Status.PENDING).order_by("created_at")
    for key, again in unfinished.values_list("id", Exists(Result.objects.filter(submission=OuterRef("id")))):
        enqueue(Job(key), Urgency.BULK if again else Urgency.SUBMISSION)
    for key in Batch.objects.filter(status=Batch.Status.PENDING).values_list("id", flat=True):
        enqueue(BatchJob(key), Urgency.BULK)
    thread = Thread(target=_work, args=(scorer, loop), name="worker")
    _running.set()
    thread.start()
    try:
        yield
    finally:
        _running.clear()
        enqueue(None, Urgency.SUBMISSION)
        thread.join()


def _work(scorer: Scorer, loop: asyncio.AbstractEventLoop) -> None:
    tidied = 0.0
    try:
        while is_running():
            if time.monotonic() - tidied > _TIDY_SECONDS:
                with _patience():
                    erasure.tidy()
                tidied = time.monotonic()
            with suppress(Empty):
                urgency, _, task = _turns.get(timeout=_TIDY_SECONDS)
                if task and _take_turn(task, scorer, loop):
                    enqueue(task, urgency)
    finally:
        _running.clear()


def _take_turn(task: Task, scorer: Scorer, loop: asyncio.AbstractEventLoop) -> bool:
    news: dict[str, Any] | None = {}
    with _patience():
        news = task.step(scorer)
    if news != {}:
        # The in-memory layer is not thread-safe, so notices are sent from the server's loop.
        asyncio.run_coroutine_threadsafe(notices.publish(task.key, news), loop)
    return news is not None


@contextmanager
def _patience() -> Iterator[None]:
    try:
        yield
    except DatabaseError as error:
        logger.error("The database refused the worker, which will try again: %s", error)
        connection.close()
        time.sleep(1)
