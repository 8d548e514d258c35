"""A table as people save it, as numbered rows of text cells."""

import csv
import io
import json
import zipfile
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import openpyxl
from bs4 import UnicodeDammit

from ..scoring.errors import InputError

Row = tuple[int, list[str]]  # its line in the file, and its cells
IsHeader = Callable[[list[str]], bool]

_SEPARATORS = "\t,;|"
_TITLE_LINES = 30


@dataclass(frozen=True)
class Table:
    header: list[str] | None
    rows: list[Row]


def read_text(path: Path) -> str:
    # Tried in a fixed order, after any byte-order mark. A statistical detector takes some valid UTF-8 for mojibake.
    decoded = UnicodeDammit(path.read_bytes(), user_encodings=["utf-8", "windows-1252"])
    if decoded.unicode_markup is None or decoded.contains_replacement_characters or "\0" in decoded.unicode_markup:
        raise InputError("unreadable_file", f"{path} is not text in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8.")
    return decoded.unicode_markup


def read_table(path: Path, is_header: IsHeader) -> Table:
    """The header is the first row that `is_header` accepts. Rows above it, and empty rows, are left out."""
    suffix = path.suffix.lower()
    if suffix == ".jsonl":
        return _read_jsonl(path)
    if suffix == ".xlsx":
        return _read_xlsx(path, is_header)
    return _below_header(_delimited_rows(path, is_header), is_header)


def _below_header(rows: Iterable[Row], is_header: IsHeader) -> Table:
    filled = [(line, cells) for line, cells in rows if any(cell.strip() for cell in cells)]
    for index, (_, cells) in enumerate(filled[:_TITLE_LINES]):
        if is_header(cells):
            return Table(cells, filled[index + 1 :])
    return Table(None, filled)


def _delimited_rows(path: Path, is_header: IsHeader) -> list[Row]:
    text = read_text(path)
    csv.field_size_limit(2**31 - 1)  # an overlong text is refused as one row, not as the whole file
    top = text.splitlines()[:_TITLE_LINES]

    def merit(separator: str) -> tuple[int, int]:
        rows = [next(csv.reader([line], delimiter=separator, skipinitialspace=True), []) for line in top]
        header = next(filter(is_header, rows), None)
        return (len(header), 0) if header else (0, sum(map(len, rows)))

    separator = max(_SEPARATORS, key=merit)
    try:
        return list(_parse(path, text, delimiter=separator))
    except InputError:
        if separator != "\t":
            raise
        # Tab-separated files are often written with no quoting, and then a quotation mark is only text.
        return list(_parse(path, text, delimiter=separator, quoting=csv.QUOTE_NONE))


def _parse(path: Path, text: str, **dialect: Any) -> Iterator[Row]:
    reader = csv.reader(io.StringIO(text, newline=""), strict=True, skipinitialspace=True, **dialect)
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
    try:
        workbook = openpyxl.load_workbook(io.BytesIO(path.read_bytes()), read_only=True, data_only=True)
    except (zipfile.BadZipFile, KeyError, ValueError, SyntaxError) as error:
        raise InputError("unreadable_file", f"{path} is not a readable xlsx workbook.") from error
    tables = []
    for sheet in workbook.worksheets:
        sheet.reset_dimensions()  # some programs declare a wrong size, which would hide rows
        rows = ((line, [_cell(value) for value in row]) for line, row in enumerate(sheet.values, 1))
        tables.append(_below_header(rows, is_header))
        if tables[-1].header:
            return tables[-1]
    return tables[0]


def _read_jsonl(path: Path) -> Table:
    objects = {}
    for line, source in enumerate(io.StringIO(read_text(path), newline=None), 1):
        if not source.strip():
            continue
        try:
            fields = dict(json.loads(source).items())
            objects[line] = {**(fields.pop("demographics", None) or {}), **fields}
        except (ValueError, AttributeError, TypeError) as error:
            raise InputError("unreadable_file", f"{path}, line {line}: not a JSON object of columns.") from error
    header = list(dict.fromkeys(key for fields in objects.values() for key in fields))
    return Table(header, [(line, [_cell(fields.get(key)) for key in header]) for line, fields in objects.items()])


def _cell(value: object) -> str:
    return "" if value is None else str(value)
