"""Copies standard input to a file, because a table is read twice and a pipe can be read only once."""

import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from .tables import has_header, read_lines


@contextmanager
def standard_input() -> Iterator[Path]:
    """Yield a temporary file whose suffix tells what it holds: JSON lines, a table with a text column, or one text."""
    with TemporaryDirectory() as folder:
        path = Path(folder) / "stdin"
        with path.open("wb") as file:
            shutil.copyfileobj(sys.stdin.buffer, file)
        if next(read_lines(path), "").lstrip().startswith("{"):
            path = path.rename(path.with_suffix(".jsonl"))
        elif not has_header(path, lambda cells: "text" in map(str.lower, cells)):
            path = path.rename(path.with_suffix(".txt"))
        yield path
