"""What fine-tuning changed in the backbone: whole weights in the shared encoder, and a member's low-rank adapters.

Queries and keys are left alone in both, which keeps each layer's position tables constant.
"""

from collections.abc import Iterator, Mapping

import torch
from torch import Tensor, nn

from ..core.errors import BundleError
from .encoder import Top

ADAPTERS_FILE = "adapters.safetensors"


def tunable(top: Top) -> dict[str, Tensor]:
    """The weights that the encoder's fine-tuning changes, named `<layer>.<part>.weight` and `.bias`."""
    return {
        name: weight for name, weight in top.layers.named_parameters() if name.split(".")[1] not in ("query", "key")
    }


def apply_changes(top: Top, changes: Mapping[str, Tensor]) -> None:
    """Add its change to each tunable weight, in place."""
    weights = tunable(top)
    if set(changes) != set(weights):
        raise BundleError("The encoder's changes do not match the layers that the manifest says were tuned.")
    for name, weight in weights.items():
        if changes[name].shape != weight.shape or not torch.isfinite(changes[name]).all():
            raise BundleError(f"The encoder's change {name} does not fit the backbone.")
        weight.data = weight.data + changes[name].to(weight)


def adaptable(top: Top) -> Iterator[tuple[str, nn.Linear]]:
    """The linear maps that get an adapter (LoRA), which is stored as `<layer>.<linear>.down` and `.up`."""
    for index, layer in enumerate(top.layers):
        for name in ("value", "mix", "expand", "contract"):
            yield f"{index}.{name}", getattr(layer, name)


def merge(top: Top, adapters: Mapping[str, Tensor]) -> None:
    """Add `up @ down` to each weight, in place."""
    linears = dict(adaptable(top))
    if set(adapters) != {f"{name}.{part}" for name in linears for part in ("up", "down")}:
        raise BundleError("The adapters do not match the layers that the manifest says were tuned.")
    for name, linear in linears.items():
        change = adapters[f"{name}.up"] @ adapters[f"{name}.down"]
        if change.shape != linear.weight.shape or not torch.isfinite(change).all():
            raise BundleError(f"The adapter {name} does not fit the backbone.")
        linear.weight.data = linear.weight.data + change.to(linear.weight.device)
