"""Making, starting and cancelling a batch, for the pages and the API alike."""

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
from ..shared.parts import parts_of
from ..submissions import erasure
from ..worker import dispatch
from ..worker.batch import BatchJob
from ..worker.rows import record_of, stored
from ..worker.scheduler import Urgency

MAX_ROWS = 20_000
MAX_COLUMNS = 200


def read(upload: uploads.Upload, visitor: str = "") -> Batch:
    """An unsaved draft."""
    with uploads.on_disk(upload, uploads.TABLES) as path:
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
    name = ((upload and upload.name) or "")[-200:]
    return Batch(name=name, visitor=visitor, total=len(rows), table={"header": table.header, "rows": rows})


def roles() -> list[str]:
    """What a column can be. A field that the model does not read is not among them, and so is never kept."""
    manifest = site_model.bundle().manifest
    opposite = [columns.NEUROTICISM] if "stability" in manifest.traits else []
    return ["text", "id", "author", *(f for f in FIELDS if f in manifest.fields), *manifest.traits, *opposite]


def start(batch: Batch, places: Mapping[str, int], by_author: bool, gold: uploads.Upload = None) -> None:
    """`places` says where each role's column is. The other columns are erased."""
    table: dict[str, Any] = batch.table or {}
    if "text" not in places:
        raise InputError("missing_column", f"Say which column of {batch.name} holds the text.")
    if by_author and "author" not in places:
        raise InputError("missing_column", "To pool an author's texts, say which column holds the author.")
    by_author |= site_model.bundle().manifest.per_author and "author" in places
    backlog.check_rows()
    kept = {role: place for role, place in places.items() if role in roles()}
    records = list(records_of(Table(table["header"], iter(table["rows"])), kept, batch.name))
    rows = [
        BatchRow(batch=batch, author=_hashed(record.author), record=stored(record))
        for record in (_with_gold(records, gold) if gold else records)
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
    dispatch.send(BatchJob(batch.id), Urgency.BULK)


def _hashed(author: str) -> str:
    return author and hashlib.sha256(ascii(author).encode()).hexdigest()[:32]


def add_gold(batch: Batch, gold: uploads.Upload) -> None:
    rows = list(batch.rows.only("record"))
    records = _with_gold([record_of(row) for row in rows], gold)
    for part in parts_of(zip(rows, records, strict=True)):
        with transaction.atomic():
            for row, record in part:
                BatchRow.objects.filter(id=row.id).update(record=stored(record))
    Batch.objects.filter(id=batch.id).update(findings=None)


def _with_gold(records: list[Record], gold: uploads.Upload) -> list[Record]:
    with uploads.on_disk(gold, uploads.TABLES) as path:
        return with_gold(records, path)


def cancel(batch: Batch) -> None:
    Batch.objects.filter(id=batch.id, status=Batch.Status.PENDING).update(status=Batch.Status.CANCELLED)
