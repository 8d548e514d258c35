"""These responses are files for a browser to save."""

import json
from collections.abc import Iterable
from typing import Any

from django.http import HttpResponse

from inkling.core.clock import timestamp
from inkling.core.demographics import FIELDS
from inkling.core.traits import TRAITS
from inkling.files import sheets
from inkling.workflows import result_files

from ..models import Submission

_CONTENT_TYPES = {
    "csv": "text/csv; charset=utf-8",
    "json": "application/json",
    "jsonl": "application/x-ndjson",
    "tsv": "text/tab-separated-values; charset=utf-8",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "zip": "application/zip",
}


def headers_for(name: str) -> dict[str, str]:
    """Return the headers of a download. The name is not escaped, so it must never come from a user."""
    return {
        "Content-Type": _CONTENT_TYPES[name.rpartition(".")[2]],
        "Content-Disposition": f'attachment; filename="{name}"',
    }


def attachment(content: bytes, name: str) -> HttpResponse:
    return HttpResponse(content, headers=headers_for(name))


def submission_header(*extra_columns: str) -> list[str]:
    return ["id", "created_at", *extra_columns, *FIELDS, "text", *result_files.header_of(TRAITS)[2:]]


def submission_cells(submission: Submission) -> dict[str, Any]:
    cells = {
        "id": str(submission.id),
        "created_at": timestamp(submission.created_at),
        "text": submission.text,
        **submission.demographics,
    }
    if result := submission.latest_result():
        cells |= result_files.result_cells(result.content)
    elif submission.error:
        cells |= {"error": submission.error["code"], "message": submission.error["message"]}
    return cells


def submissions_file(submissions: Iterable[Submission], file_format: str) -> HttpResponse:
    if file_format == "csv":
        return attachment(sheets.csv_bytes(submission_header(), map(submission_cells, submissions)), "inkling.csv")
    records = [
        {**submission.as_json(), "texts": submission.texts, "demographics": submission.demographics}
        for submission in submissions
    ]
    return attachment(json.dumps(records, indent=1).encode(), "inkling.json")
