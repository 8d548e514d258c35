"""Tables and text files as records, one per row, in order."""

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
    id: str
    text: str
    place: str  # where it came from, for messages
    author: str = ""
    demographics: dict[str, str] = field(default_factory=dict)
    labels: dict[str, str] = field(default_factory=dict)
    error: InputError | None = None
    other: dict[str, str] = field(default_factory=dict)  # the columns that have no role, by their names in lower case

    @property
    def author_key(self) -> tuple[str, str]:
        """With no author, a row is its own."""
        return ("author", self.author) if self.author else ("row", self.place)


def read_records(path: Path) -> list[Record]:
    return list(stream_records(path))


def stream_records(path: Path) -> Iterator[Record]:
    """A table's rows, a document as one record, or each document of a folder."""
    _check_exists(path)
    if path.is_dir():
        documents = sorted(p for p in path.rglob("*") if p.suffix.lower() in DOCUMENTS and p.is_file())
        records: Iterator[Record] = (
            _document(document, document.relative_to(path).as_posix()) for document in documents
        )
    else:
        # A spreadsheet's "Unicode text" is a table in a .txt file.
        suffix = path.suffix.lower()
        is_table = suffix not in DOCUMENTS or (suffix == ".txt" and has_header(path, columns.is_surely_header))
        records = _rows(path) if is_table else iter([_document(path, path.name)])
    if (first := next(records, None)) is None:
        raise InputError("empty_file", f"{path} holds no texts.")
    yield first
    yield from records


def _check_exists(path: Path) -> None:
    if not path.exists():
        raise InputError("missing_file", f"{path} does not exist.")
    if not (path.is_file() or path.is_dir()):
        raise InputError(
            "unreadable_file", f"{path} is a pipe or a device, which cannot be read twice. Pipe it to `-`."
        )


def _document(path: Path, name: str) -> Record:
    try:
        return Record(name, read_document(path), str(path))
    except InputError as error:
        return Record(name, "", str(path), error=error)


def _rows(path: Path) -> Iterator[Record]:
    table = read_table(path, columns.is_header)
    if table.header is None or "text" not in (places := columns.find(table.header, path)):
        raise InputError("missing_column", f"{path} has no header with a column named 'text' (or 'essay').")
    others = {name.strip().lower(): at for at, name in enumerate(table.header) if at not in places.values()}
    return records_of(table, places, path, others)


def records_of(table: Table, places: dict[str, int], file: object, others: Mapping[str, int] = {}) -> Iterator[Record]:
    for number, (line, cells) in enumerate(table.rows, 1):
        row = _by_role(cells, places)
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
            other=_by_role(cells, others),
        )


def with_gold(records: list[Record], path: Path) -> list[Record]:
    """Take the labels from a second file: by id if it has ids, and otherwise row for row."""
    _check_exists(path)
    table = read_table(path, lambda cells: columns.has_any(cells, *columns.LABELS))
    rows = list(table.rows)
    places = columns.find(table.header or wassa.gold_header(rows, path), path)
    gold = [_by_role(cells, places) for _, cells in rows]
    if len(gold) != len(records):
        raise InputError("gold_mismatch", f"{path} has {len(gold):,} rows, but there are {len(records):,} texts.")
    ids = [record.id for record in records]
    if "id" in places and [row["id"] for row in gold] != ids:
        by_id = {row["id"]: row for row in gold}
        if sorted(by_id) != sorted(ids):
            raise InputError("gold_mismatch", f"The ids in {path} are not those of the texts, each once.")
        gold = [by_id[id_] for id_ in ids]
    return [replace(record, labels=_labels(row)) for record, row in zip(records, gold, strict=True)]


def _by_role(cells: list[str], places: Mapping[str, int]) -> dict[str, str]:
    return {role: cells[place].strip() if place < len(cells) else "" for role, place in places.items()}


def _labels(row: dict[str, str]) -> dict[str, str]:
    return {name: row[name] for name in columns.LABELS if name in row}
