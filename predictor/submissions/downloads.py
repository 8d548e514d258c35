"""Files for a browser to save."""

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

_TYPES = {
    "csv": "text/csv; charset=utf-8",
    "json": "application/json",
    "jsonl": "application/x-ndjson",
    "tsv": "text/tab-separated-values; charset=utf-8",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "zip": "application/zip",
}


def headers_for(name: str) -> dict[str, str]:
    """`name` is always the site's own, never a user's."""
    return {"Content-Type": _TYPES[name.rpartition(".")[2]], "Content-Disposition": f'attachment; filename="{name}"'}


def attachment(content: bytes, name: str) -> HttpResponse:
    return HttpResponse(content, headers=headers_for(name))


def submission_header(*more: str) -> list[str]:
    return ["id", "created_at", *more, *FIELDS, "text", *result_files.header_of(TRAITS)[2:]]


def submission_cells(row: Submission) -> dict[str, Any]:
    failure = {"error": row.error["code"], "message": row.error["message"]} if row.error else {}
    own = {"id": str(row.id), "created_at": timestamp(row.created_at), "text": row.text, **row.demographics}
    return own | (result_files.result_cells(result.content) if (result := row.result()) else failure)


def submissions_file(rows: Iterable[Submission], form: str) -> HttpResponse:
    if form == "csv":
        return attachment(sheets.csv_bytes(submission_header(), map(submission_cells, rows)), "inkling.csv")
    whole = [{**row.as_json(), "texts": row.texts, "demographics": row.demographics} for row in rows]
    return attachment(json.dumps(whole, indent=1).encode(), "inkling.json")
