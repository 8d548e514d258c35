"""Scoring the next few rows of a batch. Each job hands the rest on, so all workers share it, and batches take turns."""

from collections import deque
from uuid import UUID

from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from inkling.core.errors import InputError
from inkling.core.results import Result
from inkling.scoring.scorer import Scorer
from inkling.workflows.predictions import Group, Options

from ..models import Batch, BatchRow
from ..shared import backlog, notices
from . import claims, dispatch, failures
from .rows import record_of
from .scheduler import Urgency

_ROWS, _CHARACTERS = 32, 20_000  # either makes a job


class BatchJob:
    def __init__(self, key: UUID) -> None:
        self.key, self._claim = key, claims.new()
        self._waiting: deque[list[BatchRow]] | None = None  # one row at a time, or all of an author's
        self._group: Group | None = None
        self._scored: list[BatchRow] = []

    @property
    def _locked(self) -> QuerySet[Batch]:
        return backlog.batches().filter(id=self.key).defer("table", "findings").select_for_update()

    def step(self, scorer: Scorer) -> bool:
        if self._waiting is not None:
            return self._advance(scorer)
        if self._start(scorer, suspects=False):
            return True
        with claims.SUSPECT:
            more = self._start(scorer, suspects=True)
            while more:
                more = self._advance(scorer)
        return False

    def _start(self, scorer: Scorer, suspects: bool) -> bool:
        if groups := self._take(scorer, suspects):
            self._waiting = deque(groups)
            dispatch.send(BatchJob(self.key), Urgency.BULK)
        return bool(groups)

    def _advance(self, scorer: Scorer) -> bool:
        if not self._waiting:
            self._save(scorer)
            return False
        if outcomes := self._read(scorer, self._waiting[0]):
            for row, outcome in zip(self._waiting.popleft(), outcomes, strict=True):
                row.outcome = {"error": outcome.as_json()} if isinstance(outcome, InputError) else outcome
                self._scored.append(row)
            self._group = None
        return True

    @transaction.atomic
    def _take(self, scorer: Scorer, suspects: bool) -> list[list[BatchRow]]:
        if (batch := self._locked.first()) is None:
            return []
        if batch.model != scorer.bundle.version:  # one table is never scored by two models
            batch.rows.exclude(completed_at=None).update(outcome=None, completed_at=None, attempts=0)
            self._locked.update(model=scorer.bundle.version, scales=scorer.manifest.scales(), scored=0, refused=0)
        groups = _next_groups(batch, batch.rows.filter(completed_at=None, claim__in=["", self._claim]), suspects)
        taken = BatchRow.objects.filter(id__in=[row.id for group in groups for row in group])
        taken.update(claim=self._claim, attempts=F("attempts") + 1)
        return groups

    def _read(self, scorer: Scorer, rows: list[BatchRow]) -> list[Result | InputError]:
        """Empty until the last window is read."""
        if rows[0].attempts >= claims.MAX_ATTEMPTS:
            return [failures.FAILURE] * len(rows)
        try:
            self._group = group = self._group or Group(scorer, [record_of(row) for row in rows], Options())
            if group.reading:
                group.reading.step()
            return [] if group.reading and not group.reading.done else [each.outcome for each in group.predictions()]
        except Exception as error:
            failures.log(error)
            return [failures.FAILURE] * len(rows)

    def _save(self, scorer: Scorer) -> None:
        with transaction.atomic():
            # It may have been cancelled, deleted or begun anew.
            if batch := self._locked.filter(model=scorer.bundle.version).first():
                unscored = BatchRow.objects.filter(completed_at=None)
                for row in self._scored:
                    if unscored.filter(id=row.id).update(outcome=row.outcome, completed_at=timezone.now(), claim=""):
                        batch.scored += 1
                        batch.refused += "error" in (row.outcome or ())
                batch.status = Batch.Status.DONE if batch.scored == batch.total else batch.status
                batch.save(update_fields=["scored", "refused", "status"])
            BatchRow.objects.filter(claim=self._claim).update(claim="")
        notices.publish(self.key)


def _next_groups(batch: Batch, free: QuerySet[BatchRow], suspects: bool) -> list[list[BatchRow]]:
    """Suspects, which were in hand when a process died, are taken one by one, so that one that kills it fails alone."""
    groups: list[list[BatchRow]] = []
    taken: dict[int, int] = {}  # each row's characters
    for first in free[:_ROWS]:
        if groups if suspects else first.attempts:
            break
        if first.id not in taken and len(taken) < _ROWS and sum(taken.values()) < _CHARACTERS:
            groups.append(list(free.filter(author=first.author)) if batch.by_author and first.author else [first])
            taken |= {row.id: len(row.record["text"]) for row in groups[-1]}
    return groups
