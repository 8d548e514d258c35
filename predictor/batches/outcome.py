"""A batch's outcome is its distributions, its figures against its labels, and its files."""

import io
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from inkling.core.errors import InklingError, InputError
from inkling.core.traits import Scale
from inkling.files import sheets, wassa
from inkling.workflows import result_files
from inkling.workflows.evaluate import evaluate
from inkling.workflows.predictions import Options, Prediction

from ..models import Batch
from ..shared import site_model
from ..shared.histograms import histograms
from ..worker.rows import predictions_of

FILE_NAMES = {"csv": "scores.csv", "xlsx": "scores.xlsx", "jsonl": "scores.jsonl", "wassa": "predictions.zip"}
_REFUSALS_SHOWN = 10


def has_ended(batch: Batch) -> bool:
    return batch.status in (Batch.Status.DONE, Batch.Status.CANCELLED)


def findings(batch: Batch) -> dict[str, Any]:
    """Return the distributions, the first refusals and the evaluation. They are stored when first asked for."""
    if batch.findings is None:
        predictions = predictions_of(batch)
        refusals = []
        scores = []
        for prediction in predictions:
            if isinstance(prediction.outcome, InputError):
                refusals.append({"id": prediction.record.id, "message": str(prediction.outcome)})
            else:
                scores.append(prediction.outcome["scores"])
        batch.findings = {
            "distributions": histograms(scores, batch.scales),
            "first_refusals": refusals[:_REFUSALS_SHOWN],
            "evaluation": _evaluation(batch, predictions),
        }
        Batch.objects.filter(id=batch.id).update(findings=batch.findings)
    return dict(batch.findings)


def _evaluation(batch: Batch, predictions: list[Prediction]) -> dict[str, Any] | None:
    bundle = site_model.bundle()
    records = [prediction.record for prediction in predictions]
    if batch.status != Batch.Status.DONE or not any(any(record.labels.values()) for record in records):
        return None
    if bundle.version != batch.model:
        remark = (
            "The site's model has changed, so it cannot tell which texts this one was trained on. Upload them again."
        )
        return {"remarks": [remark], "sections": []}
    by_record = {id(prediction.record): prediction for prediction in predictions}
    try:
        evaluation = evaluate(
            bundle, records, batch.by_author, lambda chosen: [by_record[id(record)] for record in chosen]
        )
    except InklingError as error:
        return {"remarks": [str(error)], "sections": []}
    sections = [
        {"title": section.title, "figures": section.figures.model_dump(exclude_none=True)}
        for section in evaluation.sections
    ]
    return {"remarks": evaluation.remarks, "sections": sections}


def formats(batch: Batch) -> list[str]:
    return [file_format for file_format in FILE_NAMES if file_format != "wassa" or wassa.tracks_of(batch.scales)]


def file_of(batch: Batch, file_format: str) -> bytes:
    if not has_ended(batch):
        raise InputError("not_finished", "The batch is not finished yet.")
    if file_format not in formats(batch):
        raise InputError("unknown_format", f"The format must be one of: {', '.join(formats(batch))}.")
    predictions = predictions_of(batch)
    if file_format == "wassa":
        scales = {trait: Scale(**scale) for trait, scale in batch.scales.items()}
        with TemporaryDirectory() as folder:
            wassa.write_submission((prediction.scores(scales) for prediction in predictions), scales, Path(folder))
            return (Path(folder) / FILE_NAMES[file_format]).read_bytes()
    if file_format == "jsonl":
        stream = io.StringIO()
        result_files.write_jsonl(predictions, batch.scales, Options(), stream)
        return stream.getvalue().encode()
    write = sheets.csv_bytes if file_format == "csv" else sheets.xlsx_bytes
    return write(result_files.header_of(batch.scales), map(result_files.cells_of, predictions))
