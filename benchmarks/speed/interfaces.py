"""Each interface as a user calls it, on short and long inputs."""

import csv
import json
import subprocess
import time
import urllib.request
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import median

import urllib3
from websockets.sync.client import ClientConnection, connect

from inkling.core.paths import EXAMPLE

from ..processes import MANAGE, megabytes, serving, settings
from .timing import PARAGRAPH, corpus, milliseconds, prose, seconds

Timings = Iterator[tuple[str, str]]


def _wait_for(socket: ClientConnection, kind: str) -> None:
    while (reply := json.loads(socket.recv()))["type"] != kind:
        if reply["type"] == "error":
            raise RuntimeError(reply["error"]["message"])


def _ask(socket: ClientConnection, text: str, kind: str = "result") -> None:
    socket.send(json.dumps({"type": "predict", "text": text}))
    _wait_for(socket, kind)


def _preview(socket: ClientConnection) -> float:
    time.sleep(0.2)  # as a typist does
    start = time.perf_counter()
    socket.send(json.dumps({"type": "preview", "text": prose(PARAGRAPH), "html": True}))
    _wait_for(socket, "preview")
    return time.perf_counter() - start


def _batch(address: str, socket: ClientConnection, rows: int = 2000) -> Timings:
    table = "".join(json.dumps({"text": text}) + "\n" for text in corpus(rows))
    start, api = time.perf_counter(), f"http://{address}api/v1/batches"
    batch = urllib3.request("POST", api, fields={"file": ("texts.jsonl", table)}).json()
    yield (
        f"Socket, {PARAGRAPH} words during a batch",
        milliseconds(seconds(partial(_ask, socket, prose(PARAGRAPH)), 21)),
    )
    socket.send(json.dumps({"type": "watch", "id": batch["id"]}))
    while json.loads(socket.recv())["status"] == "pending":
        pass
    yield f"A batch of {rows:,} rows, from upload to done", f"{time.perf_counter() - start:.1f} s"
    yield "Its xlsx", milliseconds(seconds(partial(urllib.request.urlopen, f"{api}/{batch['id']}/results?format=xlsx")))


def site(folder: Path) -> Timings:
    with serving(settings(folder)) as (_, _, ready):
        yield "`serve`, first start, which builds the graph", milliseconds(ready)
    with (
        serving(settings(folder)) as (address, process, ready),
        connect(f"ws://{address}ws/predict/", proxy=None) as socket,
    ):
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
        yield f"Socket, a preview of {PARAGRAPH} words", milliseconds(median(_preview(socket) for _ in range(11)))
        yield from _batch(address, socket)
        yield "`serve`, peak memory after all that", f"{megabytes(process)} MB"


def _run(folder: Path, *arguments: object) -> str:
    start, peak = time.perf_counter(), 0
    command = [*MANAGE, *map(str, arguments)]
    with subprocess.Popen(
        command, env=settings(folder), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    ) as process:
        while process.poll() is None:
            peak = max(peak, megabytes(process.pid))
            time.sleep(0.02)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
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
