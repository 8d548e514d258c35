"""Sockets and requests in this process subscribe here to the rows that they wait for.

A notice from a worker marks a row as changed. The changed rows are read together and passed to their listeners.
"""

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
from ..shared.chunks import chunked

logger = logging.getLogger(__name__)

_RECHECK_SECONDS = 2  # catches up with any notice that was lost
_MANY_SUBSCRIPTIONS = 16

Value = TypeVar("Value")
Row = Submission | Batch | None  # a finished submission, a batch, or none if it is gone
Update = Row | notices.Payload
Listener = Callable[[UUID, Update], Awaitable[None]]

_listeners: dict[UUID, set[Listener]] = defaultdict(set)
_stored_keys: set[UUID] = set()  # those of the keys that have a row
_changed_keys: set[UUID] = set()
_any_changed = asyncio.Event()
_READER = ThreadPoolExecutor(1, "reader")


def subscribe(key: UUID, listener: Listener, stored: bool = True) -> None:
    """Call the listener with each update for the key. A preview has no row to read, so it is not `stored`."""
    _listeners[key].add(listener)
    if stored:
        _stored_keys.add(key)
        _mark_changed(key)  # it may be finished already


def unsubscribe(key: UUID, listener: Listener) -> None:
    _listeners[key].discard(listener)
    if not _listeners[key]:
        del _listeners[key]
        _stored_keys.discard(key)


@contextmanager
def subscription(key: UUID, stored: bool = True) -> Iterator[asyncio.Queue[Update]]:
    updates: asyncio.Queue[Update] = asyncio.Queue()

    async def listener(_: UUID, update: Update) -> None:
        updates.put_nowait(update)

    subscribe(key, listener, stored)
    try:
        yield updates
    finally:
        unsubscribe(key, listener)


async def in_reader_thread(read: Callable[[Any], Value], argument: object) -> Value:
    """Call a function that reads the database, without blocking the event loop."""
    return await asyncio.wrap_future(_READER.submit(database.borrowed_connection()(read), argument))


async def run() -> None:
    await asyncio.gather(_relay_notices(), _recheck(), _deliver())


def _mark_changed(*keys: UUID) -> None:
    if subscribed := _stored_keys.intersection(keys):
        _changed_keys.update(subscribed)
        _any_changed.set()


async def _relay_notices() -> None:
    async for notice in notices.received(notices.CHANNEL):
        if notice["news"]:
            await _notify(UUID(notice["id"]), notice["news"])
        else:
            _mark_changed(UUID(notice["id"]))


async def _recheck() -> None:
    while True:
        await asyncio.sleep(_RECHECK_SECONDS)
        _mark_changed(*_stored_keys)


async def _deliver() -> None:
    while await _any_changed.wait():
        _any_changed.clear()
        chunks = chunked(_changed_keys)
        _changed_keys.clear()
        try:
            for keys in chunks:
                for key, row in (await in_reader_thread(_read_rows, keys)).items():
                    await _notify(key, row)
        except db.Error as error:  # the next recheck makes up for it
            database.log_error(error)
        # So many are waiting in a queue anyway, and reading many rows together costs little more than reading one.
        if len(_stored_keys) > _MANY_SUBSCRIPTIONS:
            await asyncio.sleep(0.1)


async def _notify(key: UUID, update: Update) -> None:
    for listener in list(_listeners.get(key, ())):
        try:
            await listener(key, update)
        except Exception:  # one socket's trouble must not silence the others
            logger.exception("A reply could not be sent.")


def _read_rows(keys: list[UUID]) -> dict[UUID, Row]:
    """Return the finished submissions and the batches among the keys, and None for each row that is gone."""
    statuses = dict(Submission.objects.filter(id__in=keys).values_list("id", "status"))
    rows: dict[UUID, Row] = {key: None for key in keys if key not in statuses}
    if rows:
        rows |= Batch.objects.defer("table", "findings").in_bulk(rows)
    if finished := [key for key, status in statuses.items() if status != Submission.Status.PENDING]:
        submissions = Submission.objects.filter(id__in=finished).prefetch_related("results")
        for row in submissions:
            if row.completed_at:  # unless it is being scored again by now
                rows[row.id] = row
                metrics.LATENCY.observe((row.completed_at - row.queued_at).total_seconds())
    return rows
