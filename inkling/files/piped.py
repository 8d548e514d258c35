"""Standard input as a file, since a table is read twice."""

import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from .tables import has_header, read_lines


@contextmanager
def standard_input() -> Iterator[Path]:
    """JSON lines, a table with a text column, or else one text."""
    with TemporaryDirectory() as folder:
        path = Path(folder) / "stdin"
        with path.open("wb") as file:
            shutil.copyfileobj(sys.stdin.buffer, file)
        if next(read_lines(path), "").lstrip().startswith("{"):
            path = path.rename(path.with_suffix(".jsonl"))
        elif not has_header(path, lambda cells: "text" in map(str.lower, cells)):
            path = path.rename(path.with_suffix(".txt"))
        yield path
