"""Times each interface on short and long texts. Run on a quiet machine: `python -m benchmarks.speed`."""

import csv
import json
import os
import subprocess
import sys
import time
import urllib.request
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from random import Random
from statistics import median
from tempfile import TemporaryDirectory

import torch
from transformers import AutoModel, AutoTokenizer
from websockets.sync.client import ClientConnection, connect

from predictor.files.text_table import text_table
from predictor.samples import SAMPLES
from predictor.scoring.bundle import Bundle
from predictor.scoring.export import export
from predictor.scoring.scorer import Scorer
from predictor.scoring.validation import Entry

ROOT = Path(__file__).parent.parent
MODEL = ROOT / "models" / "default"
MANAGE = [sys.executable, str(ROOT / "manage.py")]
ROWS = 300


def prose(words: int, seed: int = 0) -> str:
    sentences = " ".join(SAMPLES.values()).split(". ")
    return " ".join(". ".join(Random(seed).choices(sentences, k=words)).split()[:words])


def seconds(action: Callable[[], object], repeats: int) -> float:
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        action()
        times.append(time.perf_counter() - start)
    return median(times)


def in_process(folder: Path) -> Iterator[tuple[str, float]]:
    members = export(MODEL, folder / "export")
    tokenizer, models = AutoTokenizer.from_pretrained(members[0]), [AutoModel.from_pretrained(m) for m in members]
    scorer, text = Scorer(Bundle.open(MODEL)), prose(96)

    @torch.inference_mode()
    def stock() -> object:
        inputs = tokenizer(text, return_tensors="pt")
        return [model(**inputs) for model in models]

    yield f"Exported members in `transformers`, {len(tokenizer(text).input_ids)} tokens", seconds(stock, 41)
    yield "The scorer, the same text", seconds(lambda: scorer.score([Entry(text, {})]), 41)


@contextmanager
def serving(folder: Path) -> Iterator[str]:
    environment = {**os.environ, "INKLING_DATA_DIR": str(folder), "INKLING_MODEL": str(MODEL)}
    with subprocess.Popen([*MANAGE, "serve", "--port", "0"], env=environment, stdout=subprocess.PIPE, text=True) as own:
        try:
            yield next(line for line in own.stdout or () if "ready at" in line).split("//")[1].strip()
        finally:
            own.terminate()


def through_the_site(folder: Path) -> Iterator[tuple[str, float]]:
    def wait_for(socket: ClientConnection, kind: str) -> None:
        while (reply := json.loads(socket.recv()))["type"] != kind:
            if reply["type"] == "error":
                raise RuntimeError(reply["error"]["message"])

    def ask(socket: ClientConnection, text: str, kind: str = "result") -> None:
        socket.send(json.dumps({"type": "predict", "text": text}))
        wait_for(socket, kind)

    start = time.perf_counter()
    with serving(folder) as address, connect(f"ws://{address}ws/predict/", proxy=None) as socket:
        yield "`serve`, until ready", time.perf_counter() - start
        for words, repeats in [(96, 41), (1500, 5), (15000, 3)]:
            yield f"Socket, {words:,} words", seconds(partial(ask, socket, prose(words)), repeats)
        yield "Socket, 15,000 words, first `partial`", seconds(partial(ask, socket, prose(15000), "partial"), 1)
        with connect(f"ws://{address}ws/predict/", proxy=None) as other:
            yield "Socket, 96 words meanwhile", seconds(partial(ask, other, prose(96)), 11)
        wait_for(socket, "result")
        for words, repeats in [(96, 41), (1500, 5)]:
            body = json.dumps({"text": prose(words)}).encode()
            post = partial(urllib.request.urlopen, f"http://{address}api/v1/predictions", body)
            yield f"HTTP, {words:,} words", seconds(post, repeats)


def on_the_command_line(folder: Path) -> Iterator[tuple[str, float]]:
    with (folder / "texts.csv").open("w", newline="") as file:
        csv.writer(file).writerows([["text"], *([prose(96, seed)] for seed in range(ROWS))])
    predict = [*MANAGE, "predict", "--model", str(MODEL)]
    run = partial(subprocess.run, check=True, capture_output=True)
    yield "`predict --text`, 96 words", seconds(lambda: run([*predict, "--text", prose(96)]), 3)
    yield f"`predict`, {ROWS} rows of 96 words", seconds(lambda: run([*predict, str(folder / "texts.csv")]), 1)


def main() -> None:
    with TemporaryDirectory() as folder:
        timings = [each for part in (in_process, through_the_site, on_the_command_line) for each in part(Path(folder))]
    print(text_table([{"What": name, "ms": f"{1000 * value:,.0f}"} for name, value in timings]))


if __name__ == "__main__":
    main()
