"""A member's last step: mean features of a text, and the demographics as numbers, to one logit per trait."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file, save_file

from ..core.demographics import Demographics, as_numbers
from ..core.errors import BundleError
from ..core.traits import Floats

_CLEAR_RESEMBLANCE = 0.8


def evidence(words: int, half_words: int) -> float:
    """From 0 to 1: how far this much text may move a logit away from the mean."""
    return words / (words + half_words)


def kind_of(resemblance: Floats, has_general: bool) -> int:
    """The kind of writing that a text counts as: the last, general one, unless it clearly resembles a corpus."""
    if has_general and resemblance.max() < _CLEAR_RESEMBLANCE:
        return len(resemblance) - 1
    return int(resemblance.argmax())


@dataclass(frozen=True)
class Head:
    """One linear map per kind of writing, mixed by how much the text resembles each."""

    bias: Floats  # [traits]
    weight: Floats  # [kinds, features, traits]
    offset: Floats  # [kinds, traits]
    gate_weight: Floats  # [features, kinds]
    gate_bias: Floats  # [kinds]
    number_weight: Floats  # [numbers, traits]
    number_range: Floats  # [3, numbers]: lowest, mean and highest in training

    @cached_property
    def projection(self) -> Floats:
        """[features, outputs]. All that the head needs of a text is linear in its features: these are its outputs."""
        return np.concatenate([*self.weight, self.gate_weight], axis=1)

    def save(self, folder: Path) -> None:
        arrays = {field.name: np.ascontiguousarray(getattr(self, field.name), np.float32) for field in fields(self)}
        save_file(arrays, folder / "head.safetensors")

    @classmethod
    def load(cls, folder: Path, kinds: int, features: int, traits: int) -> "Head":
        path = folder / "head.safetensors"
        arrays = load_file(path)
        numbers = len(as_numbers({}))
        shapes = [(traits,), (kinds, features, traits), (kinds, traits), (features, kinds), (kinds,)]
        for field, shape in zip(fields(cls), [*shapes, (numbers, traits), (3, numbers)], strict=True):
            array = arrays.get(field.name)
            if array is None or array.shape != shape or not np.isfinite(array).all():
                raise BundleError(f"{path} needs a finite tensor '{field.name}' of shape {list(shape)}.")
        return cls(*(arrays[field.name] for field in fields(cls)))


class Heads:
    """The arithmetic of several members' heads at once. The outputs of the projection are [..., members, outputs]."""

    def __init__(self, heads: Sequence[Head]) -> None:
        def stacked(name: str) -> Floats:
            return np.array([getattr(head, name) for head in heads], np.float64)

        self.bias, self._offset, self._gate_bias = stacked("bias"), stacked("offset"), stacked("gate_bias")
        self._number_weight, self._number_range = stacked("number_weight"), stacked("number_range").swapaxes(0, 1)

    def resemblance(self, outputs: Floats) -> Floats:
        gate = outputs[..., -self._gate_bias.shape[-1] :] + self._gate_bias
        odds = np.exp(gate - gate.max(axis=-1, keepdims=True))
        return np.asarray(odds / odds.sum(axis=-1, keepdims=True))

    def from_numbers(self, demographics: Demographics) -> Floats:
        """What the demographics add to the logits. An absent field counts as the mean."""
        if not demographics:
            return np.zeros(self.bias.shape)
        low, mean, high = self._number_range
        numbers = as_numbers(demographics).clip(low, high) - mean
        return np.asarray((np.where(np.isnan(numbers), 0, numbers)[..., None] * self._number_weight).sum(axis=-2))

    def from_text(self, outputs: Floats, resemblance: Floats) -> Floats:
        """The outputs of a text, or of each of its sentences, to [..., members, traits]."""
        by_kind = outputs[..., : self._offset[0].size].reshape(*outputs.shape[:-2], *self._offset.shape)
        return np.asarray((resemblance[..., None] * (by_kind + self._offset)).sum(axis=-2))

    def logits(self, outputs: Floats, strength: float, demographics: Demographics) -> Floats:
        from_text = self.from_text(outputs, self.resemblance(outputs))
        return self.bias + self.from_numbers(demographics) + strength * from_text
