"""Formats rows as an aligned table in plain text."""

from collections.abc import Mapping, Sequence


def column_names(rows: Sequence[Mapping[str, object]]) -> list[str]:
    """Return every key that any row has, in the order in which they first appear."""
    return list(dict.fromkeys(key for row in rows for key in row))


def text_table(rows: Sequence[Mapping[str, str]]) -> str:
    """Return a Markdown table. A row that lacks a column gets an empty cell there."""
    header = column_names(rows)
    body = [[row.get(name, "") for name in header] for row in rows]
    widths = [max(map(len, column)) for column in zip(header, *body, strict=True)]
    rule = ["-" * width for width in widths]
    lines = []
    for cells in (header, rule, *body):
        padded = [cell.ljust(width) for cell, width in zip(cells, widths, strict=True)]
        lines.append(f"| {' | '.join(padded)} |")
    return "\n".join(lines)
