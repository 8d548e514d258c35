"""Deleting so that nothing is left in the database's files."""

import logging
from datetime import timedelta
from threading import Event
from typing import Any

from django.conf import settings
from django.db import connection, transaction
from django.db.models import QuerySet
from django.utils import timezone

from .models import Batch, Submission

logger = logging.getLogger(__name__)

_AT_ONCE = 500  # rows, so that nobody waits long for the lock
_log_has_traces = Event()
_log_has_traces.set()  # an earlier process may have stopped before it could clear them


def erase(rows: QuerySet[Any]) -> None:
    keys = list(rows.values_list("pk", flat=True))
    for start in range(0, len(keys), _AT_ONCE):
        rows.model.objects.filter(pk__in=keys[start : start + _AT_ONCE]).only("pk").delete()
    if keys:
        clear_traces()


def clear_traces() -> None:
    """SQLite zeroes what is deleted, but its write-ahead log keeps older copies until it is emptied."""
    _log_has_traces.set()
    transaction.on_commit(_empty_log)


def _empty_log() -> None:
    _log_has_traces.clear()
    with connection.cursor() as cursor:
        cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        if cursor.fetchone()[0]:  # a reader was in the way, so `tidy` tries again
            _log_has_traces.set()


def tidy() -> None:
    """Erase some of what is past the site's retention period. The worker calls this every few seconds."""
    if settings.INKLING_RETENTION_DAYS:
        limit = timezone.now() - timedelta(settings.INKLING_RETENTION_DAYS)
        erase(Submission.objects.filter(created_at__lt=limit)[:_AT_ONCE])
        erase(Batch.objects.filter(created_at__lt=limit)[:1])
    if _log_has_traces.is_set():
        _empty_log()
