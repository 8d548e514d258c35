"""Writes rows as CSV or as a workbook, in which no cell is ever a formula."""

import csv
import io
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TextIO

Cells = Mapping[str, Any]


def write_csv(header: Sequence[str], rows: Iterable[Cells], stream: TextIO, with_header: bool = True) -> None:
    writer = csv.writer(stream)
    if with_header:
        writer.writerow(header)
    for row in rows:
        writer.writerow([_escape_formula(row.get(name)) for name in header])


def _escape_formula(cell: object) -> object:
    """Guard against CSV injection: a leading apostrophe makes a spreadsheet take the cell for text."""
    if isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@")):
        return f"'{cell}"
    return cell


def csv_bytes(header: Sequence[str], rows: Iterable[Cells], with_header: bool = True) -> bytes:
    """Encode the rows as UTF-8. A header comes with the byte-order mark by which spreadsheets know that encoding."""
    stream = io.StringIO()
    write_csv(header, rows, stream, with_header)
    return stream.getvalue().encode("utf-8-sig" if with_header else "utf-8")


def xlsx_bytes(header: Sequence[str], rows: Iterable[Cells]) -> bytes:
    import xlsxwriter

    stream = io.BytesIO()
    with xlsxwriter.Workbook(stream, {"constant_memory": True}) as workbook:
        sheet = workbook.add_worksheet("Scores")
        # Left to itself, XlsxWriter turns some strings into formulas or links.
        sheet.add_write_handler(str, lambda worksheet, *arguments: worksheet.write_string(*arguments))
        sheet.freeze_panes(1, 1)
        sheet.write_row(0, 0, header)
        for row_index, row in enumerate(rows, 1):
            for column_index, name in enumerate(header):
                sheet.write(row_index, column_index, row.get(name))
    return stream.getvalue()
