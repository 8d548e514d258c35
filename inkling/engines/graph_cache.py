"""The cache of graphs: one folder for each bundle, runtime and processor, built on first use."""

import hashlib
import os
import platform
import shutil
import subprocess
import sys
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import numpy as np
import onnxruntime
from pydantic import BaseModel

from ..core import cache_folder
from ..core.errors import BundleError
from ..scoring.bundle import Bundle
from .graph import GraphEngine, Layout

_INDEX_FILE = "index.json"
_DEFINITION = ("adapters.py", "encoder.py", "network.py", "graph.py", "graph_build.py", "graph_check.py")


class _Index(BaseModel):
    layout: Layout
    checksums: dict[str, int]


def open_graph(bundle: Bundle, threads: int, callers: int = 1) -> GraphEngine:
    folder = folder_of(bundle)
    if not (layout := _intact(folder)):
        _run_build(bundle)
        layout = _Index.model_validate_json((folder / _INDEX_FILE).read_bytes()).layout
    with suppress(OSError):  # a cache may be read-only
        os.utime(folder)
    return GraphEngine(folder, layout, threads, callers)


def folder_of(bundle: Bundle) -> Path:
    files = sorted(path for member in bundle.manifest.members for path in (bundle.folder / member.name).glob("*"))
    names = {path.relative_to(bundle.folder).as_posix(): path for path in files}
    key = (
        bundle.manifest.model_dump_json(),
        [
            (name, p.stat().st_size, p.stat().st_mtime_ns)
            for name, p in names.items()
            if name not in bundle.manifest.checksums
        ],
        [Path(__file__).with_name(name).read_bytes() for name in _DEFINITION],
        (onnxruntime.__version__, platform.machine(), np.show_config("dicts")["SIMD Extensions"]),
    )
    return cache_folder.path() / "graphs" / hashlib.sha256(repr(key).encode()).hexdigest()[:20]


def _run_build(bundle: Bundle) -> None:
    """In a process of its own, so that this one stays small, unless this one has PyTorch already."""
    if "torch" in sys.modules:
        from .graph_build import build

        return build(bundle)
    # -P keeps the working folder, which may hold anybody's files, out of the search for modules.
    script = "import sys; sys.path.insert(0, sys.argv[1]); from inkling.engines.graph_build import main; main()"
    command = [sys.executable, "-P", "-c", script, str(Path(__file__).parents[2]), str(bundle.folder)]
    done = subprocess.run(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, encoding="utf-8", check=False)
    if done.returncode:
        raise BundleError(done.stdout.strip() or f"Preparing the model failed with status {done.returncode}.")
    return None


def fill(folder: Path, write: Callable[[Path], Layout]) -> None:
    """The folder appears whole or not at all, and of two processes that come at once, one does the work."""
    from filelock import FileLock

    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.parent / "lock"):
        if _intact(folder):
            return
        partial = folder.with_name("partial")
        unused = [path for path in folder.parent.glob("*/") if cache_folder.is_unused(path)]
        for path in (folder, partial, *unused):
            shutil.rmtree(path, ignore_errors=True)
        partial.mkdir()
        index = _Index(layout=write(partial), checksums={path.name: _checksum(path) for path in partial.iterdir()})
        (partial / _INDEX_FILE).write_text(index.model_dump_json())
        partial.rename(folder)


def _intact(folder: Path) -> Layout | None:
    with suppress(OSError, ValueError):
        index = _Index.model_validate_json((folder / _INDEX_FILE).read_bytes())
        if all(_checksum(folder / name) == checksum for name, checksum in index.checksums.items()):
            return index.layout
    return None


def _checksum(path: Path) -> int:
    """It runs over hundreds of megabytes at each start, so it is the quickest that finds damage."""
    checksum = 0
    with path.open("rb") as file:
        while block := file.read(2**18):
            checksum = zlib.crc32(block, checksum)
    return checksum
