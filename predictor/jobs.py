"""Scoring one submission, in short steps."""

from typing import Any
from uuid import UUID

from django.db import DatabaseError, transaction
from django.db.models import F
from django.utils import timezone

from . import failures
from .models import Result, Submission
from .scoring.notes import codes_of
from .scoring.reading import Reading
from .scoring.scorer import Scorer
from .scoring.text import normalise
from .scoring.validation import Entry

MAX_ATTEMPTS = 5  # so that a text that kills the process cannot do so at every start


class Job:
    def __init__(self, key: UUID) -> None:
        self.key = key
        self._reading: Reading | None = None

    @property
    def _pending(self) -> Any:
        """Every write goes through this filter, so a row that is scored twice keeps its first result."""
        return Submission.objects.filter(id=self.key, status=Submission.Status.PENDING)

    def step(self, scorer: Scorer) -> dict[str, Any] | None:
        """Read one window. Returns the running scores, or None once the row is finished or gone.

        After a `DatabaseError` the step can be called again.
        """
        try:
            return self._advance(scorer)
        except DatabaseError:
            raise
        except Exception as error:
            failures.log(error)
            self._fail()
            return None

    def _advance(self, scorer: Scorer) -> dict[str, Any] | None:
        self._reading = reading = self._reading or self._start(scorer)
        if reading is None:
            return None
        if not reading.done:
            reading.step()
        if not reading.done:
            return {"progress": round(reading.progress, 4), "scores": reading.scores()}

        result, now = reading.result(), timezone.now()
        listed = {"model": result["model"], "words": result["words"], "note_codes": codes_of(result["notes"])}
        with transaction.atomic():
            if self._pending.update(status=Submission.Status.DONE, completed_at=now, **listed):
                Result.objects.create(
                    submission_id=self.key, created_at=now, scales=scorer.manifest.scales(), content=result
                )
        return None

    def _start(self, scorer: Scorer) -> Reading | None:
        row = self._pending.first()
        if row is None:
            return None
        if row.attempts >= MAX_ATTEMPTS:
            self._fail()
            return None
        self._pending.update(attempts=F("attempts") + 1, started_at=timezone.now())
        # The row may have been accepted under a model that read other fields.
        given = {field: value for field, value in row.demographics.items() if field in scorer.manifest.fields}
        return scorer.begin([Entry(normalise(text), given) for text in row.texts], row.wants_effect)

    def _fail(self) -> None:
        error = failures.FAILURE.as_json()
        self._pending.update(status=Submission.Status.FAILED, completed_at=timezone.now(), error=error)
