"""The scheduler runs jobs on this process's scoring threads.

A job runs one short step at a time, usually one window of a text, and then goes back into a priority queue. Jobs of
the same priority alternate (round robin), so a long text holds nobody up.
"""

import logging
import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from enum import IntEnum
from heapq import heappop, heappush
from itertools import count
from threading import Condition, Thread
from typing import NamedTuple, Protocol
from uuid import UUID

from django import db

from inkling.engines.graph import cores
from inkling.scoring.scorer import Scorer

from ..shared import database, site_model

logger = logging.getLogger(__name__)

_MAX_THREADS = 4  # one text for each core is quickest, until the threads start to wait for Python's global lock
_RETRY_SECONDS = 1


class Job(Protocol):
    key: UUID

    def step(self, scorer: Scorer) -> bool:
        """Do a little work, and return whether there is more. After a database error the step is run again."""


class Priority(IntEnum):
    """A lower number goes first."""

    SUBMISSION = 0
    PREVIEW = 1
    BULK = 2


class _QueuedJob(NamedTuple):
    priority: Priority
    order: int  # unique, so that the heap never compares two jobs
    job: Job


class Scheduler:
    """Any thread may call any method."""

    def __init__(self, sleep: Callable[[float], None] = time.sleep) -> None:
        self._sleep = sleep
        self._changed = Condition()  # guards everything below
        self._queue: list[_QueuedJob] = []  # a heap
        self._order = count()
        self._unfinished: dict[Job, Priority] = {}  # queued, or in the middle of a step
        self._unstarted_submissions: set[Job] = set()
        self._threads: list[Thread] = []
        self._is_running = False

    def enqueue(self, job: Job, priority: Priority) -> None:
        with self._changed:
            self._unfinished[job] = priority
            if priority == Priority.SUBMISSION:
                self._unstarted_submissions.add(job)
            heappush(self._queue, _QueuedJob(priority, next(self._order), job))
            self._changed.notify_all()

    def has_unfinished(self, priority: Priority) -> bool:
        with self._changed:
            return priority in self._unfinished.values()

    def has_unstarted_submission(self) -> bool:
        return bool(self._unstarted_submissions)

    def wait_for_idle_thread(self, seconds: float) -> bool:
        """Wait until there are fewer jobs than threads, and return whether that happened in time."""
        with self._changed:
            return self._changed.wait_for(lambda: len(self._unfinished) < len(self._threads), seconds)

    def is_running(self) -> bool:
        return self._is_running

    @contextmanager
    def running(self, scorer: Scorer, thread_count: int) -> Iterator[None]:
        """Run jobs until the block ends. Each thread then completes its step, and leaves the rest undone."""
        self._threads = [Thread(target=self._work, args=(scorer,), name="scorer") for _ in range(thread_count)]
        self._is_running = True
        for thread in self._threads:
            thread.start()
        try:
            yield
        finally:
            with self._changed:
                self._is_running = False
                self._changed.notify_all()
            for thread in self._threads:
                thread.join()

    def _work(self, scorer: Scorer) -> None:
        try:
            with self._changed:
                queued = self._take_next()
            while queued:
                has_more = self._step(queued.job, scorer)
                with self._changed:
                    if has_more:
                        self._requeue(queued)
                    else:
                        del self._unfinished[queued.job]
                        self._changed.notify_all()
                    queued = self._take_next()
        except Exception:
            logger.exception("A scorer's thread failed, so this process ends and leaves its rows to the next.")
            os._exit(1)

    def _take_next(self) -> _QueuedJob | None:
        """Wait for a job, or return None once the scheduler stops. The caller holds the lock."""
        self._changed.wait_for(lambda: self._queue or not self._is_running)
        if not self._is_running:
            return None
        queued = heappop(self._queue)
        self._unstarted_submissions.discard(queued.job)
        return queued

    def _requeue(self, queued: _QueuedJob) -> None:
        """Put a job behind the others of its priority. The caller holds the lock."""
        if queued.priority != Priority.BULK:  # bulk work keeps its place, so that little of it is half done
            queued = queued._replace(order=next(self._order))
        heappush(self._queue, queued)

    def _step(self, job: Job, scorer: Scorer) -> bool:
        try:
            with database.borrowed_connection():
                return job.step(scorer)
        except db.Error as error:
            database.log_error(error)
            self._sleep(_RETRY_SECONDS)
            return True


scheduler = Scheduler()  # the one that this process uses


@contextmanager
def scoring(core_count: int = 0) -> Iterator[None]:
    """Load the site's model, and run this process's scheduler on so many cores. Zero means all of them."""
    core_count = core_count or cores()
    thread_count = min(core_count, _MAX_THREADS)
    with scheduler.running(site_model.scorer(core_count, thread_count), thread_count):
        yield
