"""A process repeats some actions every few seconds in the background, whatever else goes on."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Event, Thread

from django import db
from redis import RedisError

from ..shared import database

logger = logging.getLogger(__name__)

INTERVAL_SECONDS = 2


def attempt(action: Callable[[], object]) -> object:
    """Return what the action returns. If it fails, log that and return None."""
    try:
        with database.borrowed_connection():
            return action()
    except db.Error as error:
        database.log_error(error)
    except RedisError as error:
        logger.error("Redis does not answer: %s", error)
    except Exception:
        logger.exception("A regular task failed, and will be tried again.")
    return None


@contextmanager
def repeating(action: Callable[[], object]) -> Iterator[None]:
    """Run the action in a thread, at once and then at intervals, until the block ends."""
    stopped = Event()

    def repeat() -> None:
        attempt(action)
        while not stopped.wait(INTERVAL_SECONDS):
            attempt(action)

    thread = Thread(target=repeat, name=action.__name__)
    thread.start()
    try:
        yield
    finally:
        stopped.set()
        thread.join()
