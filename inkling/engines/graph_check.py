"""Comparing a graph with the float32 definition, on made-up essays."""

import csv

import numpy as np

from ..core.paths import EXAMPLE
from ..core.text import normalise
from ..core.traits import Floats
from ..core.validation import Entry
from ..scoring.bundle import Bundle
from ..scoring.engine import Engine
from ..scoring.scorer import EnsembleScorer

States = list[dict[str, Floats]]  # for each passage, each member's


class Check:
    def __init__(self, bundle: Bundle, exact: Engine) -> None:
        with EXAMPLE.open(encoding="utf-8", newline="") as file:
            self._entries = [Entry(normalise(row["essay"]), {}) for row in csv.DictReader(file, delimiter="\t")]
        self._scorer = EnsembleScorer(bundle, exact)
        self._passages = [passage for entry in self._entries for passage in self._scorer.begin([entry]).passages]
        self.for_fitting = self._passages[::2]  # whatever is fitted to the graph sees only these
        self._states = list(exact.read(self._passages))
        self._logits = self._logits_of(self._states)

    def _logits_of(self, states: States) -> Floats:
        readings, rest = [self._scorer.begin([entry]) for entry in self._entries], iter(states)
        for reading in readings:
            reading.take_all(rest)
        return np.array([reading.mean_logits() for reading in readings])

    def against(self, engine: Engine) -> tuple[dict[str, list[float]], float]:
        """What undoes each member's mean error; and the worst trait's error then, as a share of how texts differ."""

        def mean(states: States, member: str) -> Floats:
            return np.asarray(np.concatenate([passage[member][1:-1] for passage in states[::2]]).mean(axis=0))

        states = list(engine.read(self._passages))
        shifts = {member: mean(self._states, member) - mean(states, member) for member in engine.widths}
        shifted: States = [
            {member: member_states + shifts[member] for member, member_states in passage.items()} for passage in states
        ]
        errors = np.sqrt(np.square(self._logits_of(shifted) - self._logits).mean(axis=0))
        worst = float((errors / (self._logits.std(axis=0) + 1e-6)).max())
        return {member: shift.tolist() for member, shift in shifts.items()}, worst
