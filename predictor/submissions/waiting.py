"""Who in this process waits for what. Rows are read for all of them at once."""

import asyncio
import logging
from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any, TypeVar
from uuid import UUID

from django import db

from ..models import Batch, Submission
from ..shared import database, metrics, notices
from ..shared.parts import parts_of

logger = logging.getLogger(__name__)

_RECHECK_SECONDS = 2  # catches up with any notice that was lost
_CROWD = 16

Found = TypeVar("Found")
Row = Submission | Batch | None  # a finished submission, a batch, or none if it is gone
Update = Row | notices.News
Listener = Callable[[UUID, Update], Awaitable[None]]

_listeners: dict[UUID, set[Listener]] = defaultdict(set)
_stored: set[UUID] = set()  # those of the keys that have a row
_changed: set[UUID] = set()
_any_changed = asyncio.Event()
_READER = ThreadPoolExecutor(1, "reader")


def follow(key: UUID, listener: Listener, stored: bool = True) -> None:
    _listeners[key].add(listener)
    if stored:
        _stored.add(key)
        _refresh(key)  # it may be finished already


def forget(key: UUID, listener: Listener) -> None:
    _listeners[key].discard(listener)
    if not _listeners[key]:
        del _listeners[key]
        _stored.discard(key)


@contextmanager
def following(key: UUID, stored: bool = True) -> Iterator[asyncio.Queue[Update]]:
    updates: asyncio.Queue[Update] = asyncio.Queue()

    async def listener(_: UUID, update: Update) -> None:
        updates.put_nowait(update)

    follow(key, listener, stored)
    try:
        yield updates
    finally:
        forget(key, listener)


async def in_reader(read: Callable[[Any], Found], argument: object) -> Found:
    return await asyncio.wrap_future(_READER.submit(database.borrowed()(read), argument))


async def run() -> None:
    await asyncio.gather(_relay(), _recheck(), _deliver())


def _refresh(*keys: UUID) -> None:
    if wanted := _stored.intersection(keys):
        _changed.update(wanted)
        _any_changed.set()


async def _relay() -> None:
    async for notice in notices.received(notices.CHANNEL):
        if notice["news"]:
            await _tell(UUID(notice["id"]), notice["news"])
        else:
            _refresh(UUID(notice["id"]))


async def _recheck() -> None:
    while True:
        await asyncio.sleep(_RECHECK_SECONDS)
        _refresh(*_stored)


async def _deliver() -> None:
    while await _any_changed.wait():
        _any_changed.clear()
        parts = parts_of(_changed)
        _changed.clear()
        try:
            for keys in parts:
                for key, row in (await in_reader(_read, keys)).items():
                    await _tell(key, row)
        except db.Error as error:  # the next recheck makes up for it
            database.log(error)
        if len(_stored) > _CROWD:  # they are waiting in a queue anyway, and many rows cost little more than one
            await asyncio.sleep(0.1)


async def _tell(key: UUID, update: Update) -> None:
    for listener in list(_listeners.get(key, ())):
        try:
            await listener(key, update)
        except Exception:  # one socket's trouble must not silence the others
            logger.exception("A reply could not be sent.")


def _read(keys: list[UUID]) -> dict[UUID, Row]:
    statuses = dict(Submission.objects.filter(id__in=keys).values_list("id", "status"))
    rows: dict[UUID, Row] = {key: None for key in keys if key not in statuses}
    if rows:
        rows |= Batch.objects.defer("table", "findings").in_bulk(rows)
    if finished := [key for key, status in statuses.items() if status != Submission.Status.PENDING]:
        found = Submission.objects.filter(id__in=finished).prefetch_related("results")
        for row in found:
            if row.completed_at:  # unless it is being scored again by now
                rows[row.id] = row
                metrics.LATENCY.observe((row.completed_at - row.queued_at).total_seconds())
    return rows
