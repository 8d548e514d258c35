"""These helpers report database errors, and manage the connections of threads that outlive a request."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from django import db
from django.db import connection

from inkling.core.errors import InputError

logger = logging.getLogger(__name__)


@contextmanager
def borrowed_connection() -> Iterator[None]:
    """Release this thread's connection when the block ends.

    PostgreSQL's goes back to the pool, which checks it. SQLite's stays open unless it has failed.
    """
    try:
        yield
    except db.Error:
        connection.close()
        raise
    finally:
        if connection.vendor != "sqlite":
            connection.close()


def log_error(error: Exception) -> None:
    """Log only the first line of the message, because later lines may quote a row."""
    logger.error("Storage failed: %s", str(error).partition("\n")[0])


def storage_error(error: Exception) -> InputError:
    """Log the cause, and return the error to show to the client."""
    log_error(error)
    return InputError("storage_failed", "The site's storage refused this, so nothing was done. Try again.")
