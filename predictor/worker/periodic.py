"""What a process does every few seconds, whatever else goes on."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Event, Thread

from django import db
from redis import RedisError

from ..shared import database

logger = logging.getLogger(__name__)

SECONDS = 2


def attempt(chore: Callable[[], object]) -> object:
    """Its answer, or None if it failed."""
    try:
        with database.borrowed():
            return chore()
    except db.Error as error:
        database.log(error)
    except RedisError as error:
        logger.error("Redis does not answer: %s", error)
    except Exception:
        logger.exception("A regular task failed, and will be tried again.")
    return None


@contextmanager
def repeating(chore: Callable[[], object]) -> Iterator[None]:
    stopped = Event()

    def repeat() -> None:
        attempt(chore)
        while not stopped.wait(SECONDS):
            attempt(chore)

    thread = Thread(target=repeat, name=chore.__name__)
    thread.start()
    try:
        yield
    finally:
        stopped.set()
        thread.join()
