"""Reads tables and documents as records: one for each row or document, in order."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from ..core.demographics import FIELDS, MISSING
from ..core.errors import InputError
from . import columns, wassa
from .documents import DOCUMENTS, read_document
from .tables import Table, has_header, read_table


@dataclass(frozen=True)
class Record:
    """Holds one text with the other cells of its row, none of them validated yet."""

    id: str
    text: str
    place: str  # where it came from, for messages
    author: str = ""
    demographics: dict[str, str] = field(default_factory=dict)
    labels: dict[str, str] = field(default_factory=dict)
    error: InputError | None = None  # why it could not be read
    other: dict[str, str] = field(default_factory=dict)  # the columns that have no role, by their names in lower case

    @property
    def author_key(self) -> tuple[str, str]:
        """Return the key by which records are grouped. A row that names no author counts as an author by itself."""
        return ("author", self.author) if self.author else ("row", self.place)


def read_records(path: Path) -> list[Record]:
    return list(stream_records(path))


def stream_records(path: Path) -> Iterator[Record]:
    """Yield a table's rows, a document as one record, or each document of a folder."""
    _check_exists(path)
    records: Iterator[Record]
    if path.is_dir():
        documents = sorted(file for file in path.rglob("*") if file.suffix.lower() in DOCUMENTS and file.is_file())
        records = (_document_record(document, document.relative_to(path).as_posix()) for document in documents)
    elif _is_table(path):
        records = _table_records(path)
    else:
        records = iter([_document_record(path, path.name)])
    first = next(records, None)
    if first is None:
        raise InputError("empty_file", f"{path} holds no texts.")
    yield first
    yield from records


def _is_table(path: Path) -> bool:
    suffix = path.suffix.lower()
    if suffix == ".txt":  # a spreadsheet's "Unicode text" is a table in a .txt file
        return has_header(path, columns.is_surely_header)
    return suffix not in DOCUMENTS


def _check_exists(path: Path) -> None:
    if not path.exists():
        raise InputError("missing_file", f"{path} does not exist.")
    if not (path.is_file() or path.is_dir()):
        raise InputError(
            "unreadable_file", f"{path} is a pipe or a device, which cannot be read twice. Pipe it to `-`."
        )


def _document_record(path: Path, name: str) -> Record:
    try:
        return Record(name, read_document(path), str(path))
    except InputError as error:
        return Record(name, "", str(path), error=error)


def _table_records(path: Path) -> Iterator[Record]:
    table = read_table(path, columns.is_header)
    header = table.header or []
    role_columns = columns.find(header, path)
    if "text" not in role_columns:
        raise InputError("missing_column", f"{path} has no header with a column named 'text' (or 'essay').")
    other_columns = {
        name.strip().lower(): index for index, name in enumerate(header) if index not in role_columns.values()
    }
    return records_of(table, role_columns, path, other_columns)


def records_of(
    table: Table, role_columns: dict[str, int], file: object, other_columns: Mapping[str, int] = {}
) -> Iterator[Record]:
    """Yield a record for each row. The two mappings give the index of each role's column and of each other column."""
    for number, (line, cells) in enumerate(table.rows, 1):
        row = _named_cells(cells, role_columns)
        error = None
        if any(cell.strip() for cell in cells[len(table.header or ()) :]):
            message = f"Line {line} has more cells than the header. Quote any text that holds the separator."
            error = InputError("bad_row", message)
        author = row.get("author", "")
        yield Record(
            id=row.get("id", str(number)),
            text=row["text"],
            place=f"{file}, line {line}",
            author="" if author.lower() in MISSING else author,
            demographics={name: row[name] for name in FIELDS if name in row},
            labels=_labels(row),
            error=error,
            other=_named_cells(cells, other_columns),
        )


def with_gold(records: list[Record], path: Path) -> list[Record]:
    """Take the labels from a second file: by id if it has ids, and otherwise row for row."""
    _check_exists(path)
    table = read_table(path, lambda cells: columns.has_any(cells, *columns.LABELS))
    rows = list(table.rows)
    role_columns = columns.find(table.header or wassa.gold_header(rows, path), path)
    gold = [_named_cells(cells, role_columns) for _, cells in rows]
    if len(gold) != len(records):
        raise InputError("gold_mismatch", f"{path} has {len(gold):,} rows, but there are {len(records):,} texts.")
    ids = [record.id for record in records]
    if "id" in role_columns and [row["id"] for row in gold] != ids:
        by_id = {row["id"]: row for row in gold}
        if sorted(by_id) != sorted(ids):
            raise InputError("gold_mismatch", f"The ids in {path} are not those of the texts, each once.")
        gold = [by_id[id_] for id_ in ids]
    return [replace(record, labels=_labels(row)) for record, row in zip(records, gold, strict=True)]


def _named_cells(cells: list[str], indices: Mapping[str, int]) -> dict[str, str]:
    return {name: cells[index].strip() if index < len(cells) else "" for name, index in indices.items()}


def _labels(row: dict[str, str]) -> dict[str, str]:
    return {name: row[name] for name in columns.LABELS if name in row}
