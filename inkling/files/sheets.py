"""Rows as CSV or as a workbook, in which no cell is ever a formula."""

import csv
import io
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TextIO

Cells = Mapping[str, Any]


def write_csv(header: Sequence[str], rows: Iterable[Cells], stream: TextIO, with_header: bool = True) -> None:
    writer = csv.writer(stream)
    writer.writerows([header] * with_header)
    writer.writerows([_inert(row.get(name)) for name in header] for row in rows)


def _inert(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@")) else cell


def csv_bytes(header: Sequence[str], rows: Iterable[Cells], with_header: bool = True) -> bytes:
    """A header comes with the byte-order mark by which spreadsheets know UTF-8."""
    stream = io.StringIO()
    write_csv(header, rows, stream, with_header)
    return stream.getvalue().encode("utf-8-sig" if with_header else "utf-8")


def xlsx_bytes(header: Sequence[str], rows: Iterable[Cells]) -> bytes:
    import xlsxwriter

    stream = io.BytesIO()
    with xlsxwriter.Workbook(stream, {"constant_memory": True}) as workbook:
        sheet = workbook.add_worksheet("Scores")
        sheet.add_write_handler(str, lambda own, *cell: own.write_string(*cell))  # text is never anything else
        sheet.freeze_panes(1, 1)
        sheet.write_row(0, 0, header)
        for number, row in enumerate(rows, 1):
            for place, name in enumerate(header):
                sheet.write(number, place, row.get(name))
    return stream.getvalue()
