"""A submission job scores one submission, a window at a time."""

from typing import Any
from uuid import UUID

from django import db
from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from inkling.core.errors import InputError
from inkling.core.notes import codes_of
from inkling.core.validation import Entry
from inkling.scoring.reading import Reading
from inkling.scoring.scorer import Scorer

from ..models import Result, Submission
from ..shared import notices
from . import claims, failures


class SubmissionJob:
    kind = "Job"  # names the class in Celery's messages

    def __init__(self, key: UUID) -> None:
        self.key = key
        self._claim = claims.new()
        self._reading: Reading | None = None

    @property
    def _pending(self) -> QuerySet[Submission]:
        """Every write goes through this filter, so a row that is scored twice keeps its first result."""
        return Submission.objects.filter(id=self.key, status=Submission.Status.PENDING)

    def step(self, scorer: Scorer) -> bool:
        try:
            return self._advance(scorer)
        except db.Error:
            raise
        except InputError as error:
            self._fail(error)
            return False
        except Exception as error:
            failures.log(error)
            self._fail()
            return False

    def _advance(self, scorer: Scorer) -> bool:
        if self._reading or self._start(scorer, attempts=0):
            return self._read(scorer)
        # The row is taken, finished, or was attempted before. A retry runs to its end in this one step.
        with claims.RETRY_LOCK:
            has_more = self._start(scorer)
            while has_more:
                has_more = self._read(scorer)
        return False

    def _read(self, scorer: Scorer) -> bool:
        """Score one window, store the result if that was the last, and return whether more are left."""
        reading = self._reading
        assert reading
        if not reading.done:
            reading.step()
        if not reading.done:
            notices.publish(self.key, {"progress": round(reading.progress, 4), "scores": reading.scores()})
            return True

        result = reading.result()
        summary = {"model": result["model"], "words": result["words"], "note_codes": codes_of(result["notes"])}
        with transaction.atomic():
            if self._finish(status=Submission.Status.DONE, **summary):
                Result.objects.create(submission_id=self.key, scales=scorer.manifest.scales(), content=result)
        return False

    def _start(self, scorer: Scorer, **conditions: int) -> bool:
        """Claim the row if it meets the conditions, and return whether there is a text to score."""
        claimable = self._pending.filter(claim__in=["", self._claim], **conditions)
        if not claimable.update(claim=self._claim, attempts=F("attempts") + 1, started_at=timezone.now()):
            return False
        row = self._pending.first()
        if row is None:
            return False
        if row.attempts > claims.MAX_ATTEMPTS:
            self._fail()
            return False
        # The row may have been accepted under a model that read other fields.
        demographics = {field: value for field, value in row.demographics.items() if field in scorer.manifest.fields}
        self._reading = scorer.begin([Entry.cleaned(text, demographics) for text in row.texts], row.wants_effect)
        return True

    def _fail(self, error: InputError = failures.FAILURE) -> None:
        self._finish(status=Submission.Status.FAILED, error=error.as_json())

    def _finish(self, **fields: Any) -> int:
        count = self._pending.update(completed_at=timezone.now(), claim="", **fields)
        transaction.on_commit(lambda: notices.publish(self.key))
        return count
