"""These functions convert between a batch's stored rows and the library's records and predictions."""

from dataclasses import asdict, replace
from typing import Any

from inkling.core.errors import InputError
from inkling.files.records import Record
from inkling.workflows.predictions import Prediction

from ..models import Batch, BatchRow

_CANCELLED = InputError("cancelled", "The batch was cancelled before this row was scored.")


def record_as_json(record: Record) -> dict[str, Any]:
    fields = asdict(replace(record, error=None))
    fields["error"] = record.error.as_json() if record.error else None
    return fields


def record_of(row: BatchRow) -> Record:
    fields = dict(row.record)
    if fields["error"]:
        fields["error"] = InputError(**fields["error"])
    return Record(**fields)


def predictions_of(batch: Batch) -> list[Prediction]:
    predictions = []
    for row in batch.rows.iterator():
        outcome: Any = row.outcome or {"error": _CANCELLED.as_json()}
        if "error" in outcome:
            outcome = InputError(**outcome["error"])
        predictions.append(Prediction(record_of(row), outcome, batch.created_at, row.completed_at or batch.created_at))
    return predictions
