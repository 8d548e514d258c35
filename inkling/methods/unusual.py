"""Finds the cues in which a text differs most from the reference corpus.

A cue's count is taken to be Poisson, at a rate that differs between authors. Counts are compared after the Anscombe
transform, which gives chance about the same variance at any rate and length.
"""

import json
import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from . import style

REFERENCE_FILE = Path(__file__).with_name("data") / "reference.json"

_CUES_SHOWN = 5
_WORDS_SHOWN = 12
_MIN_DISTANCE = 1  # standard deviations
_POISSON_VARIANCE = 1 / 4  # of a transformed count


@dataclass(frozen=True)
class Cue:
    name: str
    rate: float  # in a hundred words
    usual: float  # the reference corpus's rate
    distance: float  # in standard deviations of texts of this length
    words: list[tuple[str, int]]  # the commonest words that count toward it, with their counts
    more: int  # how many other words do


def _anscombe(count: float) -> float:
    """This is the Anscombe transform without its usual factor of 2."""
    return math.sqrt(count + 3 / 8)


def measure_reference(texts: Iterable[str]) -> dict[str, tuple[float, float]]:
    """From one text for each author, return each cue's rate and its variance beyond chance, both for one word."""
    counted = [(length, cues) for length, cues in map(style.count, texts) if length]
    lengths = np.array([length for length, _ in counted])  # [authors]
    _, first_cues = counted[0]
    statistics = {}
    for name in first_cues:
        counts = np.array([cues[name].total() for _, cues in counted])  # [authors]
        rate = counts.sum() / lengths.sum()
        excess_variance = sum(
            (_anscombe(count) - _anscombe(rate * length)) ** 2 - _POISSON_VARIANCE
            for count, length in zip(counts, lengths, strict=True)
        )
        statistics[name] = round(float(rate), 6), round(max(excess_variance / lengths.sum(), 0.0), 6)
    return statistics


@cache
def reference() -> dict[str, tuple[float, float]]:
    """Load what `measure_reference` gave for the reference corpus."""
    return dict(json.loads(REFERENCE_FILE.read_bytes())["cues"])


def most_unusual(text: str) -> list[Cue]:
    """Return the most unusual cues first. A short text's rates swing by chance, so they must differ more to count."""
    length, occurrences = style.count(text)
    if not length:
        return []
    cues = []
    for name, (rate, variance) in reference().items():
        count = occurrences[name].total()
        distance = (_anscombe(count) - _anscombe(rate * length)) / math.sqrt(_POISSON_VARIANCE + length * variance)
        if abs(distance) > _MIN_DISTANCE:
            shown = occurrences[name].most_common(_WORDS_SHOWN)
            more = len(occurrences[name]) - len(shown)
            cues.append(Cue(name, 100 * count / length, 100 * rate, distance, shown, more))
    return sorted(cues, key=lambda cue: -abs(cue.distance))[:_CUES_SHOWN]
