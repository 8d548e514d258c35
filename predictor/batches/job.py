"""Scoring a batch, in short steps."""

import time
from collections import deque
from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import F
from django.utils import timezone

from .. import failures
from ..files.predictions import Group, Options
from ..models import Batch, BatchRow
from ..scoring.errors import InputError
from ..scoring.scorer import Scorer
from .rows import record_of

_SAVE_SECONDS = 0.5


class BatchJob:
    """After a `DatabaseError` a step can be called again."""

    def __init__(self, key: UUID) -> None:
        self.key = key
        self._waiting: deque[list[int]] | None = None  # ids of rows: one at a time, or all of an author's
        self._current: tuple[list[BatchRow], Group] | None = None
        self._unsaved: list[BatchRow] = []
        self._saved_at = time.monotonic()

    @property
    def _pending(self) -> Any:
        return Batch.objects.filter(id=self.key, status=Batch.Status.PENDING).defer("table", "findings")

    def step(self, scorer: Scorer) -> dict[str, Any] | None:
        if self._waiting is None:
            self._waiting = self._plan(scorer)
        elif self._current or self._waiting:
            self._read(scorer, self._waiting)
        finished = not (self._current or self._waiting)
        return self._save(finished) if finished or time.monotonic() - self._saved_at > _SAVE_SECONDS else {}

    def _plan(self, scorer: Scorer) -> deque[list[int]]:
        if (batch := self._pending.first()) is None:
            return deque()
        if batch.model != scorer.bundle.version:  # one table is never scored by two models
            with transaction.atomic():
                batch.rows.exclude(completed_at=None).update(outcome=None, completed_at=None)
                self._pending.update(model=scorer.bundle.version, scales=scorer.manifest.scales(), scored=0, refused=0)
        groups: dict[object, list[int]] = {}
        for key, author in batch.rows.filter(completed_at=None).values_list("id", "author"):
            groups.setdefault(author if batch.by_author and author else key, []).append(key)
        return deque(groups.values())

    def _read(self, scorer: Scorer, waiting: deque[list[int]]) -> None:
        rows = self._current[0] if self._current else list(BatchRow.objects.in_bulk(waiting[0]).values())
        if not self._current:
            waiting.popleft()
            rows.sort(key=lambda row: row.id)
        try:
            group = self._current[1] if self._current else Group(scorer, [record_of(row) for row in rows], Options())
            if group.reading:
                group.reading.step()
                if not group.reading.done:
                    self._current = rows, group
                    return
            outcomes = [each.outcome for each in group.predictions()]
        except Exception as error:
            failures.log(error)
            outcomes = [failures.FAILURE] * len(rows)
        self._current = None
        for row, outcome in zip(rows, outcomes, strict=True):
            row.outcome = {"error": outcome.as_json()} if isinstance(outcome, InputError) else outcome
        self._unsaved += rows

    def _save(self, finished: bool) -> dict[str, Any] | None:
        refused = sum("error" in (row.outcome or ()) for row in self._unsaved)
        counts = {"scored": F("scored") + len(self._unsaved), "refused": F("refused") + refused}
        with transaction.atomic():
            if not self._pending.update(**counts, status=Batch.Status.DONE if finished else Batch.Status.PENDING):
                return None  # it was cancelled or deleted
            for row in self._unsaved:
                BatchRow.objects.filter(id=row.id).update(outcome=row.outcome, completed_at=timezone.now())
            batch = self._pending.first()
        self._unsaved, self._saved_at = [], time.monotonic()
        return batch and {name: value for name, value in batch.as_json().items() if name != "id"}
