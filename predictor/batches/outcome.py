"""What came of a batch: distributions, figures against its labels, and files."""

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


def is_over(batch: Batch) -> bool:
    return batch.status in (Batch.Status.DONE, Batch.Status.CANCELLED)


def findings(batch: Batch) -> dict[str, Any]:
    if batch.findings is None:
        predictions = predictions_of(batch)
        refused = [(p.record.id, str(e)) for p in predictions if isinstance(e := p.outcome, InputError)]
        scores = [p.outcome["scores"] for p in predictions if not isinstance(p.outcome, InputError)]
        batch.findings = {
            "distributions": histograms(scores, batch.scales),
            "first_refusals": [{"id": id_, "message": message} for id_, message in refused[:_REFUSALS_SHOWN]],
            "evaluation": _evaluation(batch, predictions),
        }
        Batch.objects.filter(id=batch.id).update(findings=batch.findings)
    return dict(batch.findings)


def _evaluation(batch: Batch, predictions: list[Prediction]) -> dict[str, Any] | None:
    model, records = site_model.bundle(), [each.record for each in predictions]
    if batch.status != Batch.Status.DONE or not any(any(record.labels.values()) for record in records):
        return None
    if model.version != batch.model:
        remark = (
            "The site's model has changed, so it cannot tell which texts this one was trained on. Upload them again."
        )
        return {"remarks": [remark], "sections": []}
    by_record = {id(each.record): each for each in predictions}
    try:
        found = evaluate(model, records, batch.by_author, lambda chosen: [by_record[id(each)] for each in chosen])
    except InklingError as error:
        return {"remarks": [str(error)], "sections": []}
    sections = [{"title": each.title, "figures": each.figures.model_dump(exclude_none=True)} for each in found.sections]
    return {"remarks": found.remarks, "sections": sections}


def formats(batch: Batch) -> list[str]:
    return [form for form in FILE_NAMES if form != "wassa" or wassa.tracks_of(batch.scales)]


def file_of(batch: Batch, form: str) -> bytes:
    if not is_over(batch):
        raise InputError("not_finished", "The batch is not finished yet.")
    if form not in formats(batch):
        raise InputError("unknown_format", f"The format must be one of: {', '.join(formats(batch))}.")
    predictions = predictions_of(batch)
    if form == "wassa":
        scales = {trait: Scale(**scale) for trait, scale in batch.scales.items()}
        with TemporaryDirectory() as folder:
            wassa.write_submission((each.scores(scales) for each in predictions), scales, Path(folder))
            return (Path(folder) / FILE_NAMES[form]).read_bytes()
    if form == "jsonl":
        result_files.write_jsonl(predictions, batch.scales, Options(), stream := io.StringIO())
        return stream.getvalue().encode()
    write = sheets.csv_bytes if form == "csv" else sheets.xlsx_bytes
    return write(result_files.header_of(batch.scales), map(result_files.cells_of, predictions))
