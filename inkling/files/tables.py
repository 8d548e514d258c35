"""Reads a table, however it was saved, as numbered rows of text cells. Rows are read as they are needed."""

import csv
import json
import zipfile
import zlib
from collections import Counter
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
_HEADER_SEARCH_LINES = 30  # a title or notes may stand above the header
_BLOCK_BYTES = 2**16
_SAMPLE_BLOCKS = 3


@dataclass(frozen=True)
class Table:
    header: list[str] | None
    rows: Iterator[Row]


def _detect_encoding(path: Path) -> str:
    # Blocks of pure ASCII are skipped: they fit every encoding, and the first accent may come late in the file.
    with path.open("rb") as file:
        blocks = iter(partial(file.read, _BLOCK_BYTES), b"")
        sample = b"".join(islice((block for block in blocks if not block.isascii()), _SAMPLE_BLOCKS))
    encoding = chardet.detect(sample, include_encodings=["utf-8", "utf-8-sig", "utf-16", "cp1252"])["encoding"]
    return encoding or "utf-8"


def read_lines(path: Path) -> Iterator[str]:
    """Yield a text file's lines, with their endings as they are in the file."""
    unreadable = InputError(
        "unreadable_file", f"{path} is not text in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8."
    )
    encoding = _detect_encoding(path)
    try:
        with path.open(encoding=encoding, newline="") as lines:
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
    return _split_at_header(_delimited_rows(path, is_header), is_header)


def _split_at_header(rows: Iterator[Row], is_header: IsHeader) -> Table:
    """If no header is found near the top, the table has none and keeps all rows that are not empty."""
    filled_rows = ((line, cells) for line, cells in rows if any(cell.strip() for cell in cells))
    rows_above = []
    for line, cells in islice(filled_rows, _HEADER_SEARCH_LINES):
        if is_header(cells):
            return Table(cells, filled_rows)
        rows_above.append((line, cells))
    return Table(None, chain(rows_above, filled_rows))


def with_guessed_header(table: Table) -> Table:
    """If the table has no header, take the first row that has as many filled cells as its rows usually have."""
    if table.header:
        return table
    top_rows = list(islice(table.rows, _HEADER_SEARCH_LINES))
    if not top_rows:
        return table
    # In a tie `mode` takes what it meets first, and the lower rows are the less likely to be titles.
    usual_count = mode(_count_filled(cells) for _, cells in reversed(top_rows))
    return _split_at_header(chain(top_rows, table.rows), lambda cells: _count_filled(cells) >= usual_count)


def _count_filled(cells: list[str]) -> int:
    return sum(1 for cell in cells if cell)


def has_header(path: Path, is_header: IsHeader) -> bool:
    """Return whether some separator reveals a header in a text file, which makes the file a table."""
    _, found_header = _detect_separator(path, is_header)
    return found_header


def _detect_separator(path: Path, is_header: IsHeader) -> tuple[str, bool]:
    """Return the separator, and whether it reveals a header.

    The one that gives the widest header wins or, with no header, the one that gives the most rows of one width.
    """
    csv.field_size_limit(2**31 - 1)  # an overlong text is refused as one row, not as the whole file
    top_lines = list(islice(read_lines(path), _HEADER_SEARCH_LINES))

    def rank(separator: str) -> tuple[int, int, int]:
        """Return the header's width, the number of rows of the commonest width, and that width."""
        split = partial(csv.reader, delimiter=separator, skipinitialspace=True)
        for line in top_lines:
            cells = next(split([line]), [])
            if is_header(cells):
                return len(cells), 0, 0
        widths = Counter(len(cells) for cells in split(top_lines) if len(cells) > 1)
        row_count, commonest_width = max(((count, width) for width, count in widths.items()), default=(0, 0))
        return 0, row_count, commonest_width

    best = max(_SEPARATORS, key=rank)
    header_width, _, _ = rank(best)
    return best, header_width > 0


def _delimited_rows(path: Path, is_header: IsHeader) -> Iterator[Row]:
    separator, _ = _detect_separator(path, is_header)
    if separator == "\t":
        try:
            for _row in _parse(path, delimiter=separator):
                pass  # a trial run, to see whether the quotation marks match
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
    """Read the first sheet that has a header, or else the first sheet."""
    import openpyxl  # it takes a tenth of a second, which most runs are spared

    unreadable = InputError("unreadable_file", f"{path} is not a readable xlsx workbook.")
    parser_errors = (zipfile.BadZipFile, zlib.error, LookupError, ValueError, SyntaxError)

    def rows(sheet: Any) -> Iterator[Row]:
        sheet.reset_dimensions()  # some programs declare a wrong size, which would hide rows
        try:
            for line, values in enumerate(sheet.values, 1):
                yield line, [_as_cell(value) for value in values]
        except parser_errors as error:
            raise unreadable from error

    try:
        sheets = openpyxl.load_workbook(path, read_only=True, data_only=True).worksheets
        first_sheet = sheets[0]
    except parser_errors as error:
        raise unreadable from error
    for sheet in sheets:
        table = _split_at_header(rows(sheet), is_header)
        if table.header:
            return table
    return _split_at_header(rows(first_sheet), is_header)


def _read_jsonl(path: Path) -> Table:
    """Every key that any line has is a column. The keys of a nested `demographics` object are columns too."""

    def objects() -> Iterator[tuple[int, dict[str, object]]]:
        for line, source in enumerate(read_lines(path), 1):
            try:
                if source.strip():
                    fields = dict(json.loads(source).items())
                    demographics = fields.pop("demographics", None) or {}
                    yield line, {**demographics, **fields}
            except (ValueError, AttributeError, TypeError, RecursionError) as error:
                raise InputError("unreadable_file", f"{path}, line {line}: not a JSON object of columns.") from error

    keys = list(dict.fromkeys(key for _, fields in objects() for key in fields))
    rows = ((line, [_as_cell(fields.get(key)) for key in keys]) for line, fields in objects())
    return Table([_as_cell(key) for key in keys], rows)


def _as_cell(value: object) -> str:
    if value is None:
        return ""
    return str(value).encode(errors="replace").decode()  # JSON can hold a lone surrogate, which UTF-8 cannot
