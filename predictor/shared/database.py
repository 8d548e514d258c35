"""Using the database from the threads that outlive a request."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from django import db
from django.db import connection

from inkling.core.errors import InputError

logger = logging.getLogger(__name__)


@contextmanager
def borrowed() -> Iterator[None]:
    """PostgreSQL's connection goes back to the pool, which checks it. SQLite's stays open unless it has failed."""
    try:
        yield
    except db.Error:
        connection.close()
        raise
    finally:
        if connection.vendor != "sqlite":
            connection.close()


def log(error: Exception) -> None:
    """The message's later lines may quote a row."""
    logger.error("Storage failed: %s", str(error).partition("\n")[0])


def refusal(error: Exception) -> InputError:
    log(error)
    return InputError("storage_failed", "The site's storage refused this, so nothing was done. Try again.")
