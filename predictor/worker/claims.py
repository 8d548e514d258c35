"""A row names the job that reads it, so that it is read once, and so that a dead worker's rows can be found."""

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

# Held over the whole of a job whose rows were in hand when a process died, so that no two share their fate again.
SUSPECT = Lock()

_numbers = count()


def new() -> str:
    return f"{WORKER}.{next(_numbers)}"


def held(rows: QuerySet[Any]) -> set[str]:
    return set(rows.filter(claim__gt="").values_list("claim", flat=True).order_by().distinct())


def orphaned(claims: Collection[str], workers: Collection[str]) -> list[str]:
    return [claim for claim in claims if claim.partition(".")[0] not in workers]
