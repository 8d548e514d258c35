"""Scoring one row, in short steps."""

import logging
import traceback
from typing import Any
from uuid import UUID

from django.db import DatabaseError
from django.db.models import F
from django.utils import timezone

from .models import Submission
from .scoring.errors import InputError
from .scoring.reading import Reading
from .scoring.scorer import Scorer
from .scoring.text import normalise
from .scoring.validation import Entry

logger = logging.getLogger(__name__)

MAX_ATTEMPTS = 5  # so that a text that kills the process cannot do so at every start
_FAILURE = InputError("scoring_failed", "The model failed on this text. The fault is the site's, not the text's.")


class Job:
    def __init__(self, scorer: Scorer, key: UUID) -> None:
        self.key = key
        self._scorer = scorer
        # Every write goes through this filter, so a row that is scored twice keeps its first result.
        self._pending = Submission.objects.filter(id=key, status=Submission.Status.PENDING)
        self._reading: Reading | None = None

    def step(self) -> dict[str, Any] | None:
        """Read one window. Returns the running scores, or None once the row is finished or gone.

        After a `DatabaseError` the step can be called again.
        """
        try:
            return self._advance()
        except DatabaseError:
            raise
        except Exception as error:
            # An exception's message may quote the text, so only its type and place are logged.
            place = "".join(traceback.format_tb(error.__traceback__))
            logger.error("Scoring failed with %s:\n%s", type(error).__name__, place)
            self._finish(Submission.Status.FAILED, error=_FAILURE.as_json())
            return None

    def _advance(self) -> dict[str, Any] | None:
        self._reading = reading = self._reading or self._start()
        if reading is None:
            return None
        if not reading.done:
            reading.step()
        if not reading.done:
            return {"progress": round(reading.progress, 4), "scores": reading.scores()}
        self._finish(Submission.Status.DONE, **reading.results()[0])
        return None

    def _start(self) -> Reading | None:
        row = self._pending.first()
        if row is None:
            return None
        if row.attempts >= MAX_ATTEMPTS:
            self._finish(Submission.Status.FAILED, error=_FAILURE.as_json())
            return None
        self._pending.update(attempts=F("attempts") + 1, started_at=timezone.now())
        # The row may have been accepted under a model that read other fields.
        given = {field: value for field, value in row.demographics.items() if field in self._scorer.manifest.fields}
        return self._scorer.begin([Entry(normalise(row.text), given)], row.wants_effect)

    def _finish(self, status: Submission.Status, **outcome: Any) -> None:
        self._pending.update(status=status, completed_at=timezone.now(), **outcome)
