"""Erasing a row deletes it so that nothing of it is left in the database's files."""

from datetime import timedelta
from threading import Event
from typing import Any

from django.conf import settings
from django.db import connection, transaction
from django.db.models import Model, QuerySet
from django.utils import timezone

from ..models import Answers, Batch, Submission
from ..shared.chunks import CHUNK_SIZE, chunked

_wal_has_traces = Event()
_wal_has_traces.set()  # an earlier process may have stopped before it could clear them


def erase(rows: QuerySet[Any]) -> None:
    for keys in chunked(rows.values_list("pk", flat=True)):
        with transaction.atomic():
            chunk = rows.model.objects.filter(pk__in=keys).only("pk")
            list(chunk.select_for_update())  # or a worker could add a result after the others have gone
            chunk.delete()
        _wal_has_traces.set()
    if _wal_has_traces.is_set():
        clear_traces()


def erase_one(row: Model) -> None:
    erase(type(row)._default_manager.filter(pk=row.pk))


def clear_traces() -> None:
    """Empty SQLite's write-ahead log (WAL) after the commit.

    SQLite zeroes what is deleted, but the log keeps older copies until it is emptied.
    """
    _wal_has_traces.set()
    transaction.on_commit(_truncate_wal)


def _truncate_wal() -> None:
    _wal_has_traces.clear()
    if connection.vendor != "sqlite":
        return
    with connection.cursor() as cursor:
        cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        if cursor.fetchone()[0]:  # a reader was in the way, so `tidy` tries again
            _wal_has_traces.set()


def tidy() -> None:
    """Erase some of what is past the retention period and was not given to research. `serve` keeps calling this."""
    if settings.INKLING_RETENTION_DAYS:
        cutoff = timezone.now() - timedelta(settings.INKLING_RETENTION_DAYS)
        consenting_visitors = Submission.objects.filter(consented_at__isnull=False).values("visitor")
        erase(Submission.objects.filter(created_at__lt=cutoff, consented_at=None)[:CHUNK_SIZE])
        erase(Answers.objects.filter(created_at__lt=cutoff).exclude(visitor__in=consenting_visitors)[:CHUNK_SIZE])
        erase(Batch.objects.filter(created_at__lt=cutoff)[:1])
    if _wal_has_traces.is_set():
        _truncate_wal()
