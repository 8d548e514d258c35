"""The threads that do the scoring. Tasks take turns, a window each, so a long text holds nobody up."""

import logging
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from enum import IntEnum
from heapq import heappop, heappush
from itertools import count
from threading import Condition, Event, Thread
from typing import Protocol
from uuid import UUID

from django import db

from inkling.engines.graph import cores
from inkling.scoring.scorer import Scorer

from ..shared import database, site_model

logger = logging.getLogger(__name__)


class Job(Protocol):
    key: UUID

    def step(self, scorer: Scorer) -> bool:
        """Do a little, and say whether there is more. After an error of the database it is called again."""


class Priority(IntEnum):
    SUBMISSION = 0
    PREVIEW = 1
    BULK = 2


Turn = tuple[Priority, int, Job]

_MOST_LANES = 4  # a text for each core is quickest, until the Python between the products holds them up

_lanes: list[Thread] = []
_turns: list[Turn] = []
_tickets = count()
_unfinished: dict[Job, Priority] = {}
_unstarted: set[Job] = set()  # submissions that have not had a turn
_change = Condition()
_running = Event()


def enqueue(job: Job, priority: Priority) -> None:
    with _change:
        _unfinished[job] = priority
        if priority == Priority.SUBMISSION:
            _unstarted.add(job)
        heappush(_turns, (priority, next(_tickets), job))
        _change.notify_all()


def has(priority: Priority) -> bool:
    with _change:
        return priority in _unfinished.values()


def has_room() -> bool:
    return not _unstarted


def wait_for_lane(seconds: float) -> bool:
    """Whether a thread has nothing to do, or comes to that in time."""
    with _change:
        return _change.wait_for(lambda: len(_unfinished) < len(_lanes), seconds)


def is_running() -> bool:
    return _running.is_set()


@contextmanager
def running(threads: int = 0) -> Iterator[None]:
    """Loads the model, to score on so many cores or on all."""
    threads = threads or cores()
    lanes = min(threads, _MOST_LANES)
    scorer = site_model.scorer(threads, lanes)
    _lanes[:] = [Thread(target=_work, args=(scorer,), name="scorer") for _ in range(lanes)]
    _running.set()
    for lane in _lanes:
        lane.start()
    try:
        yield
    finally:
        with _change:
            _running.clear()
            _change.notify_all()
        for lane in _lanes:
            lane.join()


def _work(scorer: Scorer) -> None:
    try:
        turn = _next_turn(None, False)
        while turn:
            turn = _next_turn(turn, _step(turn[-1], scorer))
    except Exception:
        logger.exception("A scorer's thread failed, so this process ends and leaves its rows to the next.")
        os._exit(1)


def _next_turn(last: Turn | None, has_more: bool) -> Turn | None:
    with _change:
        if last and has_more:  # bulk work keeps its place, so that little of it is half done
            priority, ticket, job = last
            heappush(_turns, (priority, ticket if priority == Priority.BULK else next(_tickets), job))
        elif last:
            del _unfinished[last[-1]]
            _change.notify_all()
        _change.wait_for(lambda: _turns or not is_running())
        if not is_running():
            return None
        turn = heappop(_turns)
        _unstarted.discard(turn[-1])
        return turn


def _step(job: Job, scorer: Scorer) -> bool:
    try:
        with database.borrowed_connection():
            return job.step(scorer)
    except db.Error as error:
        database.log_error(error)
        time.sleep(1)
        return True
