"""The one scorer behind every interface."""

from collections.abc import Sequence
from typing import TypedDict

import numpy as np

from . import demographics, text
from .bundle import Bundle
from .calibration import Situation, TraitScore
from .head import evidence
from .prompt import build_prompt
from .traits import TRAITS, Floats, to_scores
from .validation import Entry

SHORT_WORDS = 100
REPETITIVE_BELOW = 0.7  # share of fresh words


class Note(TypedDict):
    code: str
    message: str


class MemberLogits(TypedDict):
    name: str
    kind: str
    weight: float
    logits: dict[str, float]


class Result(TypedDict):
    model: str
    words: int
    prompt: str
    scores: dict[str, TraitScore]
    members: list[MemberLogits]
    notes: list[Note]


class Scorer:
    def __init__(self, bundle: Bundle) -> None:
        from .ensemble import Ensemble  # torch takes seconds to import, and much that names a Scorer makes none

        self.bundle = bundle
        self.manifest = bundle.manifest
        self.ensemble = Ensemble(bundle)

    def score(self, entries: Sequence[Entry]) -> Result:
        """Score one text, or several by one author."""
        reading = Reading(self, entries)
        while not reading.done:
            reading.step()
        return reading.result()


class Reading:
    """One author's texts, read a window at a time so that a caller can do other work in between."""

    def __init__(self, scorer: Scorer, entries: Sequence[Entry]) -> None:
        self.scorer = scorer
        self.demographics = demographics.merge([entry.demographics for entry in entries])
        self.prompt = build_prompt(self.demographics)
        self.windows = [window for entry in entries for window in scorer.ensemble.windower.cut(entry.text)]
        self.windows_read = 0
        all_words = [word for entry in entries for word in text.words(entry.text)]
        self.words = len(all_words)
        self._fresh_words = text.count_fresh(all_words)
        self._tokens = sum(len(window.ids) for window in self.windows)
        self._tokens_read = 0
        self._sums: dict[str, Floats] = {}

    @property
    def done(self) -> bool:
        return self.windows_read == len(self.windows)

    @property
    def progress(self) -> float:
        return self._tokens_read / self._tokens

    def step(self) -> None:
        window = self.windows[self.windows_read]
        for name, features in self.scorer.ensemble.features(self.prompt, window).items():
            self._sums[name] = self._sums.get(name, 0) + len(window.ids) * features
        self._tokens_read += len(window.ids)
        self.windows_read += 1

    def result(self) -> Result:
        """The result for the windows read so far."""
        bundle, manifest = self.scorer.bundle, self.scorer.manifest
        words = max(round(self._fresh_words * self.progress), 1)
        strength = evidence(words, manifest.half_words)
        logits, resemblances = [], []
        for member in manifest.members:
            head, features = self.scorer.ensemble.heads[member.name], self._sums[member.name] / self._tokens_read
            logits.append(head.logits(features, strength, self.demographics))
            resemblances.append(head.resemblance(features))

        weights = [member.weight for member in manifest.members]
        corpus = int(np.average(resemblances, axis=0, weights=weights).argmax())
        situation = Situation(corpus, bool(self.prompt), words)
        scores = {
            trait: bundle.calibration.describe(trait, manifest.traits[trait], score, situation)
            for trait, score in to_scores(logits, weights, manifest.traits).items()
        }
        members: list[MemberLogits] = [
            {
                "name": member.name,
                "kind": member.kind,
                "weight": member.weight,
                "logits": {trait: round(float(x), 5) for trait, x in zip(manifest.traits, own, strict=True)},
            }
            for member, own in zip(manifest.members, logits, strict=True)
        ]
        return {
            "model": bundle.version,
            "words": self.words,
            "prompt": self.prompt,
            "scores": scores,
            "members": members,
            "notes": self._notes(scores),
        }

    def _notes(self, scores: dict[str, TraitScore]) -> list[Note]:
        notes: list[Note] = []
        if self.words < SHORT_WORDS:
            message = "A short text moves the scores very little. A few hundred words say more."
            notes.append({"code": "short_text", "message": message})
        if self._fresh_words < REPETITIVE_BELOW * self.words:
            message = "The text repeats itself. All of it was read, but the repeats do not count as more evidence."
            notes.append({"code": "repetitive", "message": message})
        if untested := [TRAITS[trait].name.lower() for trait, score in scores.items() if not score["correlation"]]:
            message = f"The model was not tested on this kind of writing for: {', '.join(untested)}."
            notes.append({"code": "not_validated", "message": message})
        return notes
