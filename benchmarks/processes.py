"""The real commands, started on a folder of their own. Memory is read as Linux reports it."""

import os
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from .speed.timing import MODEL, ROOT

MANAGE = [sys.executable, str(ROOT / "manage.py")]


def megabytes(process: int, kind: str = "VmHWM") -> int:
    """At the peak, or now with `VmRSS`."""
    status = dict(line.split(":", 1) for line in Path(f"/proc/{process}/status").read_text().splitlines())
    return int(status.get(kind, "0").split()[0]) // 1000


def settings(folder: Path) -> dict[str, str]:
    """Never the user's own site. The rate limit is counted, but not reached."""
    paths = {"INKLING_DATA_DIR": folder / "data", "INKLING_CACHE_DIR": folder / "cache", "INKLING_MODEL": MODEL}
    others = {name: value for name, value in os.environ.items() if not name.startswith("INKLING_")}
    plain = {"DATABASE_URL": "", "REDIS_URL": "", "INKLING_RATE_LIMIT": "1000000/minute"}
    return others | plain | {name: str(path) for name, path in paths.items()}


@contextmanager
def started(command: list[str], environment: Mapping[str, str]) -> Iterator[tuple[str, int]]:
    """The line in which it says that it is ready, and the process."""
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield next(line for line in process.stdout or () if "is ready" in line), process.pid
        finally:
            process.terminate()


@contextmanager
def serving(environment: Mapping[str, str]) -> Iterator[tuple[str, int, float]]:
    """The address, the process, and the time that it took to be ready."""
    start = time.perf_counter()
    with started([*MANAGE, "serve", "--port", "0"], environment) as (line, process):
        yield line.split("//")[1].strip(), process, time.perf_counter() - start
