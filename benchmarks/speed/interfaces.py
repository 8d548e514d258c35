"""Each interface as a user calls it, on short and long inputs. Memory is read as Linux reports it."""

import csv
import json
import os
import subprocess
import sys
import time
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from websockets.sync.client import ClientConnection, connect

from predictor.scoring.graph_check import EXAMPLE

from .timing import MODEL, PARAGRAPH, ROOT, corpus, milliseconds, prose, seconds

MANAGE = [sys.executable, str(ROOT / "manage.py")]

Timings = Iterator[tuple[str, str]]


def _peak_megabytes(process: int) -> int:
    status = dict(line.split(":", 1) for line in Path(f"/proc/{process}/status").read_text().splitlines())
    return int(status.get("VmHWM", "0").split()[0]) // 1000


def _settings(folder: Path) -> dict[str, str]:
    own = {"INKLING_DATA_DIR": folder / "data", "INKLING_CACHE_DIR": folder / "cache", "INKLING_MODEL": MODEL}
    return {**os.environ, **{name: str(path) for name, path in own.items()}}


@contextmanager
def serving(folder: Path) -> Iterator[tuple[str, int, float]]:
    """The address, the process, and the time that it took to be ready."""
    start, command = time.perf_counter(), [*MANAGE, "serve", "--port", "0"]
    with subprocess.Popen(command, env=_settings(folder), stdout=subprocess.PIPE, text=True) as own:
        try:
            address = next(line for line in own.stdout or () if "ready at" in line).split("//")[1].strip()
            yield address, own.pid, time.perf_counter() - start
        finally:
            own.terminate()


def _wait_for(socket: ClientConnection, kind: str) -> None:
    while (reply := json.loads(socket.recv()))["type"] != kind:
        if reply["type"] == "error":
            raise RuntimeError(reply["error"]["message"])


def _ask(socket: ClientConnection, text: str, kind: str = "result") -> None:
    socket.send(json.dumps({"type": "predict", "text": text}))
    _wait_for(socket, kind)


def site(folder: Path) -> Timings:
    with serving(folder) as (_, _, ready):
        yield "`serve`, first start, which builds the graph", milliseconds(ready)
    with serving(folder) as (address, process, ready), connect(f"ws://{address}ws/predict/", proxy=None) as socket:
        yield "`serve`, second start", milliseconds(ready)
        for words, repeats in [(PARAGRAPH, 101), (1500, 7), (15000, 3)]:
            yield f"Socket, {words:,} words", milliseconds(seconds(partial(_ask, socket, prose(words)), repeats))
        with connect(f"ws://{address}ws/predict/", proxy=None) as other:
            first = seconds(partial(_ask, socket, prose(15000), "partial"))
            meanwhile = seconds(partial(_ask, other, prose(PARAGRAPH)), 11)
        yield "Socket, 15,000 words, first `partial`", milliseconds(first)
        yield f"Socket, {PARAGRAPH} words meanwhile", milliseconds(meanwhile)
        _wait_for(socket, "result")
        for words, repeats in [(PARAGRAPH, 101), (1500, 7)]:
            body = json.dumps({"text": prose(words)}).encode()
            post = partial(urllib.request.urlopen, f"http://{address}api/v1/predictions", body)
            yield f"HTTP, {words:,} words", milliseconds(seconds(post, repeats))
        yield "`serve`, peak memory after all that", f"{_peak_megabytes(process)} MB"


def _run(folder: Path, *arguments: object) -> str:
    start, peak = time.perf_counter(), 0
    command = [*MANAGE, *map(str, arguments)]
    with subprocess.Popen(command, env=_settings(folder), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as own:
        while own.poll() is None:
            peak = max(peak, _peak_megabytes(own.pid))
            time.sleep(0.02)
    if own.returncode:
        raise subprocess.CalledProcessError(own.returncode, command)
    return f"{time.perf_counter() - start:,.1f} s, {peak:,} MB"


def commands(folder: Path, most_rows: int) -> Timings:
    yield f"`predict --text`, {PARAGRAPH} words", _run(folder, "predict", "--text", prose(PARAGRAPH))
    yield "`predict --text`, 15,000 words", _run(folder, "predict", "--text", prose(15000))
    for rows in (most_rows // 10, most_rows):
        with (folder / "texts.csv").open("w", newline="") as file:
            csv.writer(file).writerows([text] for texts in (["text"], corpus(rows)) for text in texts)
        yield f"`predict`, {rows:,} rows", _run(folder, "predict", folder / "texts.csv", "--format", "csv")
    yield "`evaluate`, the example file", _run(folder, "evaluate", EXAMPLE, "--output", folder / "report.html")
    yield "`train`, the example file", _run(folder, "train", EXAMPLE, "--output", folder / "bundle")
