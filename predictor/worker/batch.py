"""A batch job scores the next few rows of a batch.

Each job queues another for the remaining rows, so all workers share a batch, and several batches alternate.
"""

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
from .scheduler import Priority

# A job takes no further rows once it has reached either limit.
_MAX_ROWS = 32
_MAX_CHARACTERS = 20_000


class BatchJob:
    kind = "BatchJob"  # names the class in Celery's messages

    def __init__(self, key: UUID) -> None:
        self.key = key
        self._claim = claims.new()
        self._unscored_groups: deque[list[BatchRow]] | None = None  # a group is one row, or all of an author's
        self._group: Group | None = None
        self._scored_rows: list[BatchRow] = []

    @property
    def _locked_batch(self) -> QuerySet[Batch]:
        return backlog.pending_batches().filter(id=self.key).defer("table", "findings").select_for_update()

    def step(self, scorer: Scorer) -> bool:
        if self._unscored_groups is not None:
            return self._advance(scorer)
        if self._start(scorer, retrying=False):
            return True
        with claims.RETRY_LOCK:
            has_more = self._start(scorer, retrying=True)
            while has_more:
                has_more = self._advance(scorer)
        return False

    def _start(self, scorer: Scorer, retrying: bool) -> bool:
        """Claim some rows, queue a job for the rest, and return whether there is anything to score."""
        if groups := self._claim_groups(scorer, retrying):
            self._unscored_groups = deque(groups)
            dispatch.send(BatchJob(self.key), Priority.BULK)
        return bool(groups)

    def _advance(self, scorer: Scorer) -> bool:
        if not self._unscored_groups:
            self._save(scorer)
            return False
        if outcomes := self._read(scorer, self._unscored_groups[0]):
            for row, outcome in zip(self._unscored_groups.popleft(), outcomes, strict=True):
                row.outcome = {"error": outcome.as_json()} if isinstance(outcome, InputError) else outcome
                self._scored_rows.append(row)
            self._group = None
        return True

    @transaction.atomic
    def _claim_groups(self, scorer: Scorer, retrying: bool) -> list[list[BatchRow]]:
        batch = self._locked_batch.first()
        if batch is None:
            return []
        if batch.model != scorer.bundle.version:  # one table is never scored by two models
            batch.rows.exclude(completed_at=None).update(outcome=None, completed_at=None, attempts=0)
            self._locked_batch.update(model=scorer.bundle.version, scales=scorer.manifest.scales(), scored=0, refused=0)
        groups = _next_groups(batch, batch.rows.filter(completed_at=None, claim__in=["", self._claim]), retrying)
        claimed = BatchRow.objects.filter(id__in=[row.id for group in groups for row in group])
        claimed.update(claim=self._claim, attempts=F("attempts") + 1)
        return groups

    def _read(self, scorer: Scorer, rows: list[BatchRow]) -> list[Result | InputError]:
        """Score one window of the group. Return the rows' outcomes after the last window, and nothing before it."""
        if rows[0].attempts >= claims.MAX_ATTEMPTS:
            return [failures.FAILURE] * len(rows)
        try:
            if self._group is None:
                self._group = Group(scorer, [record_of(row) for row in rows], Options())
            reading = self._group.reading
            if reading:  # there is none if every row was refused
                reading.step()
                if not reading.done:
                    return []
            return [prediction.outcome for prediction in self._group.predictions()]
        except Exception as error:
            failures.log(error)
            return [failures.FAILURE] * len(rows)

    def _save(self, scorer: Scorer) -> None:
        with transaction.atomic():
            # It may have been cancelled, deleted or begun anew.
            if batch := self._locked_batch.filter(model=scorer.bundle.version).first():
                unscored = BatchRow.objects.filter(completed_at=None)
                for row in self._scored_rows:
                    if unscored.filter(id=row.id).update(outcome=row.outcome, completed_at=timezone.now(), claim=""):
                        batch.scored += 1
                        if row.outcome and "error" in row.outcome:
                            batch.refused += 1
                if batch.scored == batch.total:
                    batch.status = Batch.Status.DONE
                batch.save(update_fields=["scored", "refused", "status"])
            BatchRow.objects.filter(claim=self._claim).update(claim="")
        notices.publish(self.key)


def _next_groups(batch: Batch, claimable: QuerySet[BatchRow], retrying: bool) -> list[list[BatchRow]]:
    """Choose the rows for one job, in the groups that are scored together.

    A row that was attempted before may have killed a process. An ordinary job stops short of it, and a retry takes
    a single group, so that a harmful row fails alone.
    """
    groups: list[list[BatchRow]] = []
    lengths: dict[int, int] = {}  # the characters of each chosen row, by its id
    for row in claimable[:_MAX_ROWS]:
        if retrying and groups:
            break
        if not retrying and row.attempts:
            break
        is_full = len(lengths) >= _MAX_ROWS or sum(lengths.values()) >= _MAX_CHARACTERS
        if is_full or row.id in lengths:
            continue
        group = list(claimable.filter(author=row.author)) if batch.by_author and row.author else [row]
        groups.append(group)
        lengths |= {chosen.id: len(chosen.record["text"]) for chosen in group}
    return groups
