"""The pages and the API both create, start and cancel batches through this module."""

import hashlib
from collections.abc import Mapping
from itertools import islice
from typing import Any

from django.db import transaction

from inkling.core.demographics import FIELDS
from inkling.core.errors import InputError
from inkling.files import columns
from inkling.files.records import Record, records_of, with_gold
from inkling.files.tables import Table, read_table, with_guessed_header

from ..models import Batch, BatchRow
from ..shared import backlog, site_model, uploads
from ..shared.chunks import chunked
from ..submissions import erasure
from ..worker import dispatch
from ..worker.batch import BatchJob
from ..worker.rows import record_as_json, record_of
from ..worker.scheduler import Priority

MAX_ROWS = 20_000
MAX_COLUMNS = 200


def read_draft(upload: uploads.Upload, visitor: str = "") -> Batch:
    """Read an uploaded table into an unsaved batch whose columns are not chosen yet."""
    with uploads.on_disk(upload, uploads.TABLE_SUFFIXES) as path:
        table = with_guessed_header(read_table(path, columns.is_header))
        rows = []
        for row in islice(table.rows, MAX_ROWS + 1):
            if max(len(row[1]), len(table.header or ())) > MAX_COLUMNS:
                raise InputError("too_many_columns", f"{path} has more than {MAX_COLUMNS} columns, which is the limit.")
            rows.append(row)
        if not rows:
            raise InputError("empty_file", f"{path} holds no texts.")
        if len(rows) > MAX_ROWS:
            message = f"{path} has more than {MAX_ROWS:,} rows, the limit here. Split it, or use the command line."
            raise InputError("too_many_rows", message)
    name = upload.name if upload and upload.name else ""
    return Batch(name=name[-200:], visitor=visitor, total=len(rows), table={"header": table.header, "rows": rows})


def roles() -> list[str]:
    """Return the roles that a column can have. A field that the model does not read has none, and is never kept."""
    manifest = site_model.bundle().manifest
    fields = [field for field in FIELDS if field in manifest.fields]
    names = ["text", "id", "author", *fields, *manifest.traits]
    if "stability" in manifest.traits:
        names.append(columns.NEUROTICISM)
    return names


def start(batch: Batch, column_indexes: Mapping[str, int], by_author: bool, gold: uploads.Upload = None) -> None:
    """Store a draft's rows and queue them. Columns that `column_indexes` gives no role are erased."""
    table: dict[str, Any] = batch.table or {}
    if "text" not in column_indexes:
        raise InputError("missing_column", f"Say which column of {batch.name} holds the text.")
    if by_author and "author" not in column_indexes:
        raise InputError("missing_column", "To pool an author's texts, say which column holds the author.")
    if site_model.bundle().manifest.per_author and "author" in column_indexes:
        by_author = True
    backlog.check_room_for_batch()
    kept = {role: index for role, index in column_indexes.items() if role in roles()}
    records = list(records_of(Table(table["header"], iter(table["rows"])), kept, batch.name))
    if gold:
        records = _with_gold(records, gold)
    rows = [
        BatchRow(batch=batch, author=_hash_author(record.author), record=record_as_json(record)) for record in records
    ]
    with transaction.atomic():
        if batch._state.adding:
            batch.table = None
            batch.save()
        draft = Batch.objects.filter(id=batch.id, status=Batch.Status.DRAFT)
        if not draft.update(status=Batch.Status.PENDING, by_author=by_author, table=None):
            return  # a second click
        BatchRow.objects.bulk_create(rows, batch_size=2000)
    erasure.clear_traces()
    dispatch.send(BatchJob(batch.id), Priority.BULK)


def _hash_author(author: str) -> str:
    if not author:
        return author
    return hashlib.sha256(ascii(author).encode()).hexdigest()[:32]


def add_gold(batch: Batch, gold: uploads.Upload) -> None:
    rows = list(batch.rows.only("record"))
    records = _with_gold([record_of(row) for row in rows], gold)
    for chunk in chunked(zip(rows, records, strict=True)):
        with transaction.atomic():
            for row, record in chunk:
                BatchRow.objects.filter(id=row.id).update(record=record_as_json(record))
    Batch.objects.filter(id=batch.id).update(findings=None)


def _with_gold(records: list[Record], gold: uploads.Upload) -> list[Record]:
    with uploads.on_disk(gold, uploads.TABLE_SUFFIXES) as path:
        return with_gold(records, path)


def cancel(batch: Batch) -> None:
    Batch.objects.filter(id=batch.id, status=Batch.Status.PENDING).update(status=Batch.Status.CANCELLED)
