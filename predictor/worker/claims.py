"""A job claims a row by writing its name there, so that the row is scored once and a dead worker's rows are found."""

import secrets
import socket
import zlib
from collections.abc import Collection
from itertools import count
from threading import Lock
from typing import Any

from django.db.models import QuerySet

HOST = f"{zlib.crc32(socket.gethostname().encode()):08x}"
WORKER = f"{HOST}-{secrets.token_hex(4)}"  # this process
MAX_ATTEMPTS = 5  # so that a text that kills the process cannot do so for ever

# A row that was being scored when a process died may have killed it. A job holds this lock for the whole of such a
# retry, so that a harmless row is not retried beside the harmful one until both run out of attempts.
RETRY_LOCK = Lock()

_job_numbers = count()


def new() -> str:
    """Return a unique claim, of the form WORKER.NUMBER."""
    return f"{WORKER}.{next(_job_numbers)}"


def held(rows: QuerySet[Any]) -> set[str]:
    return set(rows.filter(claim__gt="").values_list("claim", flat=True).order_by().distinct())


def orphaned(claims: Collection[str], workers: Collection[str]) -> list[str]:
    """Return the claims that belong to none of these live workers."""
    return [claim for claim in claims if claim.partition(".")[0] not in workers]
