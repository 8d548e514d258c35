"""Saves and loads a fitted method, and scores texts with it."""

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

_TENSOR_FILES = ("tables", "weights", "scale")


@dataclass(frozen=True)
class FittedMethod:
    method: Method
    weights: Arrays
    scale: Arrays  # `bias` and `unit`, each [traits], which map standard scores to logits

    def logits(self, samples: Sequence[Sample], strengths: Sequence[float]) -> Floats:
        """Return [samples, traits]. Each sample's strength, from 0 to 1, shrinks a short text towards the mean."""
        standard_scores = self.method.predict(self.weights, samples) * np.array(strengths)[:, None]
        return np.asarray(self.scale["bias"] + self.scale["unit"] * standard_scores)

    def save(self, folder: Path) -> None:
        folder.mkdir()
        (folder / METHOD_FILE).write_text(json.dumps(self.method.settings, separators=(",", ":")))
        for stem, arrays in zip(_TENSOR_FILES, (self.method.tables, self.weights, self.scale), strict=True):
            save_file({name: array.copy("C") for name, array in arrays.items()}, folder / f"{stem}.safetensors")

    @classmethod
    def load(cls, folder: Path, method_class: type[Method]) -> "FittedMethod":
        tables, weights, scale = (load_file(folder / f"{stem}.safetensors") for stem in _TENSOR_FILES)
        settings = json.loads((folder / METHOD_FILE).read_bytes())
        return cls(method_class(settings, tables), weights, scale)


class MethodScorer(Scorer):
    def __init__(self, bundle: Bundle, method_class: type[Method]) -> None:
        super().__init__(bundle)
        with loading(bundle.folder):
            self.model = FittedMethod.load(bundle.folder / self.manifest.members[0].name, method_class)
            if len(self.model.scale["bias"]) != len(self.manifest.traits):
                raise BundleError("Its weights and its manifest name different traits.")
        self.windower = word_windower(self.manifest.window_tokens)

    def check(self, text: str, given: object, other: dict[str, str]) -> Entry:
        if not self.manifest.per_author:
            return super().check(text, given, other)
        # A method that pools an author's posts takes one of any shortness, and reads it uncleaned.
        check_length(text)
        normalised = normalise(text)
        if not normalised:
            raise InputError("empty_text", "There is no text.")
        entry = Entry(normalised, demographics.parse(given, self.manifest.fields), other)
        self.model.method.check(entry)
        return entry

    def begin(self, entries: Sequence[Entry], contrast: bool = False) -> Reading:
        return _MethodReading(self, entries, contrast)


class _MethodReading(Reading):
    def __init__(self, scorer: MethodScorer, entries: Sequence[Entry], contrast: bool) -> None:
        super().__init__(scorer.bundle, scorer.windower, entries, contrast)
        self._model, self._entries = scorer.model, entries
        self._window_features: list[Floats] = []  # of the windows read so far

    @property
    def progress(self) -> float:
        return len(self._window_features) / len(self._windows)

    def step(self) -> None:
        window = self._windows[len(self._window_features)]
        self._window_features.append(self._model.method.read(window))
        self._tokens_read += len(window.ids)

    def _logits(self, given: Demographics) -> Floats:
        entries = [replace(entry, demographics=given) for entry in self._entries]
        sample = Sample(entries, self._windows[: len(self._window_features)], np.array(self._window_features))
        return self._model.logits([sample], [self._strength])
