"""Deleting so that nothing is left in the database's files."""

from datetime import timedelta
from threading import Event
from typing import Any

from django.conf import settings
from django.db import connection, transaction
from django.db.models import Model, QuerySet
from django.utils import timezone

from ..models import Answers, Batch, Submission
from ..shared.parts import SIZE, parts_of

_log_has_traces = Event()
_log_has_traces.set()  # an earlier process may have stopped before it could clear them


def erase(rows: QuerySet[Any]) -> None:
    for keys in parts_of(rows.values_list("pk", flat=True)):
        with transaction.atomic():
            part = rows.model.objects.filter(pk__in=keys).only("pk")
            list(part.select_for_update())  # or a worker could add a result after the others have gone
            part.delete()
        _log_has_traces.set()
    if _log_has_traces.is_set():
        clear_traces()


def erase_one(row: Model) -> None:
    erase(type(row)._default_manager.filter(pk=row.pk))


def clear_traces() -> None:
    """SQLite zeroes what is deleted, but its write-ahead log keeps older copies until it is emptied."""
    _log_has_traces.set()
    transaction.on_commit(_empty_log)


def _empty_log() -> None:
    _log_has_traces.clear()
    if connection.vendor != "sqlite":
        return
    with connection.cursor() as cursor:
        cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        if cursor.fetchone()[0]:  # a reader was in the way, so `tidy` tries again
            _log_has_traces.set()


def tidy() -> None:
    """Erase some of what is past the retention period and was not given to research. `serve` keeps calling this."""
    if settings.INKLING_RETENTION_DAYS:
        limit = timezone.now() - timedelta(settings.INKLING_RETENTION_DAYS)
        givers = Submission.objects.filter(consented_at__isnull=False).values("visitor")
        erase(Submission.objects.filter(created_at__lt=limit, consented_at=None)[:SIZE])
        erase(Answers.objects.filter(created_at__lt=limit).exclude(visitor__in=givers)[:SIZE])
        erase(Batch.objects.filter(created_at__lt=limit)[:1])
    if _log_has_traces.is_set():
        _empty_log()
