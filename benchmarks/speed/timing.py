"""Texts to time, and the clock."""

import csv
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from random import Random
from statistics import median

ROOT = Path(__file__).parents[2]
MODEL = ROOT / "models" / "default"
PARAGRAPH = 96  # words, which make about 110 tokens

with (ROOT / "inkling" / "training" / "data" / "ratings" / "made-up.csv").open(encoding="utf-8", newline="") as _file:
    _SENTENCES = sorted({part for row in csv.DictReader(_file) for part in row["text"][:-1].split(". ")})


def prose(words: int, seed: int = 0) -> str:
    """No sentence comes twice, since repeats would be left out and not timed."""
    return " ".join(". ".join(Random(seed).sample(_SENTENCES, words // 3)).split()[:words])


def corpus(rows: int) -> Iterable[str]:
    """Paragraphs of 50 to 142 words."""
    return (prose(Random(row).randint(50, 2 * PARAGRAPH - 50), row) for row in range(rows))


def seconds(action: Callable[[], object], repeats: int = 1) -> float:
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        action()
        times.append(time.perf_counter() - start)
    return median(times)


def milliseconds(value: float) -> str:
    return f"{1000 * value:,.{1 if value < 0.1 else 0}f} ms"
