"""Low-rank changes to a member's own layers (LoRA), stored as `<layer>.<linear>.down` and `.up`."""

from collections.abc import Iterator, Mapping

import torch
from torch import Tensor, nn

from .encoder import Top
from .errors import BundleError

ADAPTERS_FILE = "adapters.safetensors"


def adaptable(top: Top) -> Iterator[tuple[str, nn.Linear]]:
    """Queries and keys are left alone, which keeps each layer's position tables constant."""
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
