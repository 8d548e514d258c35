"""Scoring with a method's bundle."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file, save_file

from ..core import demographics
from ..core.demographics import Demographics
from ..core.errors import BundleError, InputError
from ..core.text import normalise
from ..core.traits import Floats
from ..core.validation import Entry, check_length
from ..scoring.bundle import METHOD_FILE, Bundle, loading
from ..scoring.reading import Reading
from ..scoring.scorer import Scorer
from .method import Arrays, Method, Sample, word_windower

_PARTS = ("tables", "weights", "scale")


@dataclass(frozen=True)
class Model:
    """A method, fitted."""

    method: Method
    weights: Arrays
    scale: Arrays  # `bias` and `unit`, from standard scores to logits

    def logits(self, samples: Sequence[Sample], strengths: Sequence[float]) -> Floats:
        standard = self.method.predict(self.weights, samples) * np.array(strengths)[:, None]
        return np.asarray(self.scale["bias"] + self.scale["unit"] * standard)

    def save(self, folder: Path) -> None:
        folder.mkdir()
        (folder / METHOD_FILE).write_text(json.dumps(self.method.settings, separators=(",", ":")))
        for part, arrays in zip(_PARTS, (self.method.tables, self.weights, self.scale), strict=True):
            save_file({name: each.copy("C") for name, each in arrays.items()}, folder / f"{part}.safetensors")

    @classmethod
    def load(cls, folder: Path, kind: type[Method]) -> "Model":
        tables, weights, scale = (load_file(folder / f"{part}.safetensors") for part in _PARTS)
        return cls(kind(json.loads((folder / METHOD_FILE).read_bytes()), tables), weights, scale)


class MethodScorer(Scorer):
    def __init__(self, bundle: Bundle, kind: type[Method]) -> None:
        super().__init__(bundle)
        with loading(bundle.folder):
            self.model = Model.load(bundle.folder / self.manifest.members[0].name, kind)
            if len(self.model.scale["bias"]) != len(self.manifest.traits):
                raise BundleError("Its weights and its manifest name different traits.")
        self.windower = word_windower(self.manifest.window_tokens)

    def check(self, text: str, given: object, other: dict[str, str]) -> Entry:
        if not self.manifest.per_author:
            return super().check(text, given, other)
        check_length(text)
        if not (normal := normalise(text)):
            raise InputError("empty_text", "There is no text.")
        entry = Entry(normal, demographics.parse(given, self.manifest.fields), other)
        self.model.method.check(entry)
        return entry

    def begin(self, entries: Sequence[Entry], contrast: bool = False) -> Reading:
        return _MethodReading(self, entries, contrast)


class _MethodReading(Reading):
    def __init__(self, scorer: MethodScorer, entries: Sequence[Entry], contrast: bool) -> None:
        super().__init__(scorer.bundle, scorer.windower, entries, contrast)
        self._model, self._entries = scorer.model, entries
        self._read: list[Floats] = []

    @property
    def progress(self) -> float:
        return len(self._read) / len(self._windows)

    def step(self) -> None:
        window = self._windows[len(self._read)]
        self._read.append(self._model.method.read(window))
        self._tokens_read += len(window.ids)

    def _logits(self, given: Demographics) -> Floats:
        entries = [replace(entry, demographics=given) for entry in self._entries]
        sample = Sample(entries, self._windows[: len(self._read)], np.array(self._read))
        return self._model.logits([sample], [self._strength])
