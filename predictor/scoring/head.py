"""A member's last step: mean features of a text, and the demographics as numbers, to one logit per trait."""

from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file, save_file

from .demographics import Demographics, as_numbers
from .errors import BundleError
from .traits import Floats


def evidence(words: int, half_words: int) -> float:
    """From 0 to 1: how far this much text may move a logit away from the mean."""
    return words / (words + half_words)


@dataclass(frozen=True)
class Head:
    """One linear map per training corpus, mixed by how much the text resembles each."""

    bias: Floats  # [traits]
    weight: Floats  # [corpora, features, traits]
    offset: Floats  # [corpora, traits]
    gate_weight: Floats  # [features, corpora]
    gate_bias: Floats  # [corpora]
    number_weight: Floats  # [numbers, traits]
    number_range: Floats  # [3, numbers]: lowest, mean and highest in training

    @cached_property
    def projection(self) -> Floats:
        """[features, readings]. All that the head needs of a text is linear in its features: these are its readings."""
        return np.concatenate([*self.weight, self.gate_weight], axis=1)

    def resemblance(self, readings: Floats) -> Floats:
        gate = readings[-len(self.gate_bias) :] + self.gate_bias
        odds = np.exp(gate - gate.max())
        return np.asarray(odds / odds.sum())

    def from_numbers(self, demographics: Demographics) -> Floats:
        """What the demographics add to the logits. An absent field counts as the mean."""
        if not demographics:
            return np.zeros(len(self.bias))
        low, mean, high = self.number_range
        numbers = as_numbers(demographics).clip(low, high) - mean
        return np.where(np.isnan(numbers), 0, numbers) @ self.number_weight

    def from_text(self, readings: Floats, resemblance: Floats) -> Floats:
        """[..., readings] of a text, or of each of its sentences, to [..., traits]."""
        by_corpus = readings[..., : self.offset.size].reshape(*readings.shape[:-1], *self.offset.shape)
        return resemblance @ (by_corpus + self.offset)

    def logits(self, readings: Floats, strength: float, demographics: Demographics) -> Floats:
        from_text = self.from_text(readings, self.resemblance(readings))
        return self.bias + self.from_numbers(demographics) + strength * from_text

    def save(self, folder: Path) -> None:
        arrays = {field.name: np.ascontiguousarray(getattr(self, field.name), np.float32) for field in fields(self)}
        save_file(arrays, folder / "head.safetensors")

    @classmethod
    def load(cls, folder: Path, corpora: int, features: int, traits: int) -> "Head":
        path = folder / "head.safetensors"
        arrays = load_file(path)
        numbers = len(as_numbers({}))
        shapes = [(traits,), (corpora, features, traits), (corpora, traits), (features, corpora), (corpora,)]
        for field, shape in zip(fields(cls), [*shapes, (numbers, traits), (3, numbers)], strict=True):
            array = arrays.get(field.name)
            if array is None or array.shape != shape or not np.isfinite(array).all():
                raise BundleError(f"{path} needs a finite tensor '{field.name}' of shape {list(shape)}.")
        return cls(*(arrays[field.name] for field in fields(cls)))
