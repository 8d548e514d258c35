"""A batch's rows, as the records and predictions that the command line has."""

from dataclasses import asdict, replace
from typing import Any

from inkling.core.errors import InputError
from inkling.files.records import Record
from inkling.workflows.predictions import Prediction

from ..models import Batch, BatchRow

_CANCELLED = InputError("cancelled", "The batch was cancelled before this row was scored.")


def stored(record: Record) -> dict[str, Any]:
    return {**asdict(replace(record, error=None)), "error": record.error and record.error.as_json()}


def record_of(row: BatchRow) -> Record:
    return Record(**{**row.record, "error": row.record["error"] and InputError(**row.record["error"])})


def predictions_of(batch: Batch) -> list[Prediction]:
    def prediction(row: BatchRow) -> Prediction:
        outcome: Any = row.outcome or {"error": _CANCELLED.as_json()}
        outcome = InputError(**outcome["error"]) if "error" in outcome else outcome
        return Prediction(record_of(row), outcome, batch.created_at, row.completed_at or batch.created_at)

    return [prediction(row) for row in batch.rows.iterator()]
