"""The cues in which a text differs most from the reference corpus."""

import json
import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from . import style

REFERENCE_FILE = Path(__file__).with_name("data") / "reference.json"

_SHOWN, _WORDS_SHOWN = 5, 12
_ORDINARY = 1  # standard deviations
_CHANCE = 1 / 4  # the variance that chance gives the root of a count


@dataclass(frozen=True)
class Cue:
    name: str
    rate: float  # in a hundred words
    usual: float
    distance: float  # in standard deviations of texts of this length
    words: list[tuple[str, int]]
    more: int  # other words that count toward it


def _root(count: float) -> float:
    return math.sqrt(count + 3 / 8)


def measure_reference(texts: Iterable[str]) -> dict[str, tuple[float, float]]:
    """From each author's writing: a cue's rate, and how much the root of that varies between them beyond chance."""
    counted = [each for each in map(style.count, texts) if each[0]]
    sizes, reference = np.array([size for size, _ in counted]), {}
    for name in counted[0][1]:
        counts = np.array([found[name].total() for _, found in counted])
        rate = counts.sum() / sizes.sum()
        excess = sum((_root(k) - _root(rate * n)) ** 2 - _CHANCE for k, n in zip(counts, sizes, strict=True))
        reference[name] = round(float(rate), 6), round(max(excess / sizes.sum(), 0.0), 6)
    return reference


@cache
def reference() -> dict[str, tuple[float, float]]:
    return dict(json.loads(REFERENCE_FILE.read_bytes())["cues"])


def most_unusual(text: str) -> list[Cue]:
    """A short text's rates swing by chance, so they must differ more to count."""
    size, found = style.count(text)
    cues = []
    for name, (rate, variance) in reference().items():
        total, shown = found[name].total(), found[name].most_common(_WORDS_SHOWN)
        distance = (_root(total) - _root(rate * size)) / math.sqrt(_CHANCE + size * variance)
        if abs(distance) > _ORDINARY:
            cues.append(Cue(name, 100 * total / size, 100 * rate, distance, shown, len(found[name]) - len(shown)))
    return sorted(cues, key=lambda cue: -abs(cue.distance))[:_SHOWN]
