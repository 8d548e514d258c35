"""A table as people save it, as numbered rows of text cells. Rows are read as they are needed."""

import csv
import json
import zipfile
import zlib
from collections import Counter, deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice
from pathlib import Path
from statistics import mode
from typing import Any

import chardet

from ..core.errors import InputError

Row = tuple[int, list[str]]  # its line in the file, and its cells
IsHeader = Callable[[list[str]], bool]

_SEPARATORS = "\t,;|"
_TITLE_LINES = 30


@dataclass(frozen=True)
class Table:
    header: list[str] | None
    rows: Iterator[Row]


def read_lines(path: Path) -> Iterator[str]:
    unreadable = InputError(
        "unreadable_file", f"{path} is not text in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8."
    )
    with path.open("rb") as file:  # the first accent may come late, and ASCII says nothing
        sample = b"".join(islice((block for block in iter(partial(file.read, 2**16), b"") if not block.isascii()), 3))
    encoding = chardet.detect(sample, include_encodings=["utf-8", "utf-8-sig", "utf-16", "cp1252"])["encoding"]
    try:
        with path.open(encoding=encoding or "utf-8", newline="") as lines:
            for line in lines:
                if "\0" in line:
                    raise unreadable
                yield line
    except UnicodeError:
        raise unreadable from None


def read_table(path: Path, is_header: IsHeader) -> Table:
    """The header is the first row that `is_header` accepts. Rows above it, and empty rows, are left out."""
    suffix = path.suffix.lower()
    if suffix == ".jsonl":
        return _read_jsonl(path)
    if suffix == ".xlsx":
        return _read_xlsx(path, is_header)
    return _below_header(_delimited_rows(path, is_header), is_header)


def _below_header(rows: Iterator[Row], is_header: IsHeader) -> Table:
    filled = ((line, cells) for line, cells in rows if any(cell.strip() for cell in cells))
    above = []
    for line, cells in islice(filled, _TITLE_LINES):
        if is_header(cells):
            return Table(cells, filled)
        above.append((line, cells))
    return Table(None, chain(above, filled))


def with_guessed_header(table: Table) -> Table:
    """Where no name is known, the header is the first row that is as full as rows usually are."""
    if table.header or not (top := list(islice(table.rows, _TITLE_LINES))):
        return table
    usual = mode(sum(map(bool, cells)) for _, cells in reversed(top))
    return _below_header(chain(top, table.rows), lambda cells: sum(map(bool, cells)) >= usual)


def has_header(path: Path, is_header: IsHeader) -> bool:
    """Of a text file, whether it is a table."""
    return _separator(path, is_header)[1]


def _separator(path: Path, is_header: IsHeader) -> tuple[str, bool]:
    """The one that gives the widest header or, with no header, the most rows of one width."""
    csv.field_size_limit(2**31 - 1)  # an overlong text is refused as one row, not as the whole file
    top = list(islice(read_lines(path), _TITLE_LINES))

    def merit(separator: str) -> tuple[int, int, int]:
        split = partial(csv.reader, delimiter=separator, skipinitialspace=True)
        if header := next(filter(is_header, (next(split([line]), []) for line in top)), None):
            return len(header), 0, 0
        widths = Counter(len(cells) for cells in split(top) if len(cells) > 1)
        return 0, *max(((count, width) for width, count in widths.items()), default=(0, 0))

    best = max(_SEPARATORS, key=merit)
    return best, merit(best)[0] > 0


def _delimited_rows(path: Path, is_header: IsHeader) -> Iterator[Row]:
    separator, _ = _separator(path, is_header)
    if separator == "\t":
        try:
            deque(_parse(path, delimiter=separator), 0)
        except InputError:
            # Tab-separated files are often written with no quoting, and then a quotation mark is only text.
            return _parse(path, delimiter=separator, quoting=csv.QUOTE_NONE)
    return _parse(path, delimiter=separator)


def _parse(path: Path, **dialect: Any) -> Iterator[Row]:
    reader = csv.reader(read_lines(path), strict=True, skipinitialspace=True, **dialect)
    line = 1
    try:
        for cells in reader:
            yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        message = f"{path}, line {line}: a cell's quotation marks do not match. Double any that are part of the text."
        raise InputError("unreadable_file", message) from error


def _read_xlsx(path: Path, is_header: IsHeader) -> Table:
    """The first sheet that has a header."""
    import openpyxl  # it takes a tenth of a second, which most runs are spared

    unreadable = InputError("unreadable_file", f"{path} is not a readable xlsx workbook.")
    damage = (zipfile.BadZipFile, zlib.error, LookupError, ValueError, SyntaxError)

    def rows(sheet: Any) -> Iterator[Row]:
        sheet.reset_dimensions()  # some programs declare a wrong size, which would hide rows
        try:
            yield from ((line, [_cell(value) for value in row]) for line, row in enumerate(sheet.values, 1))
        except damage as error:
            raise unreadable from error

    try:
        sheets = openpyxl.load_workbook(path, read_only=True, data_only=True).worksheets
        first = sheets[0]
    except damage as error:
        raise unreadable from error
    tables = (_below_header(rows(sheet), is_header) for sheet in sheets)
    return next((table for table in tables if table.header), None) or _below_header(rows(first), is_header)


def _read_jsonl(path: Path) -> Table:
    def objects() -> Iterator[tuple[int, dict[str, object]]]:
        for line, source in enumerate(read_lines(path), 1):
            try:
                if source.strip():
                    fields = dict(json.loads(source).items())
                    yield line, {**(fields.pop("demographics", None) or {}), **fields}
            except (ValueError, AttributeError, TypeError, RecursionError) as error:
                raise InputError("unreadable_file", f"{path}, line {line}: not a JSON object of columns.") from error

    header = list(dict.fromkeys(key for _, fields in objects() for key in fields))
    return Table(
        [_cell(key) for key in header],
        ((line, [_cell(fields.get(key)) for key in header]) for line, fields in objects()),
    )


def _cell(value: object) -> str:
    return "" if value is None else str(value).encode(errors="replace").decode()  # JSON can hold half a character
