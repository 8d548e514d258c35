"""A bundle's DeBERTa members in PyTorch: the definition from which the graph is exported, and the engine for CUDA."""

import copy
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import cast

import torch
from safetensors.torch import load_file
from torch import Tensor, nn

from ..core.errors import BundleError
from ..core.traits import Floats
from ..scoring.bundle import CHANGES_FILE, Backbone, Bundle, loading
from ..scoring.windows import Passage
from . import adapters
from .backbone import Checkpoint, fetch
from .batches import batches
from .encoder import Top, Trunk, split, through

_PASSAGES_AT_ONCE = 256


def load_encoder(backbone: Backbone, folder: Path) -> Checkpoint:
    """The encoder that the members of the bundle in `folder` share: its backbone, with any changes."""
    checkpoint = Checkpoint.load(fetch(backbone.source, backbone.revision), backbone.layers)
    if checkpoint.digest() != backbone.digest:
        raise BundleError(f"The weights of {backbone.source} are not those that this model was trained on.")
    if backbone.encoder_layers:
        _, changed = split(checkpoint.model, backbone.encoder_layers)
        adapters.apply_changes(changed, load_file(folder / CHANGES_FILE))
    return checkpoint


class Network(nn.Module):
    """Members that share a trunk."""

    def __init__(self, trunk: Trunk, tops: dict[str, Top]) -> None:
        super().__init__()
        self.trunk, self.tops, self.members = trunk, nn.ModuleList(tops.values()), list(tops)

    @property
    def word_vectors(self) -> Tensor:
        vectors: Tensor = self.trunk.embeddings.word_embeddings.weight
        return vectors

    def forward(self, word_vectors: Tensor, padding: Tensor | None = None) -> list[Tensor]:
        return through(cast(list[Top], list(self.tops)), self.trunk(word_vectors, padding), padding)


class TorchEngine:
    """In float32."""

    def __init__(self, bundle: Bundle, device: str = "cpu") -> None:
        with loading(bundle.folder):
            networks, checkpoints = zip(*_networks(bundle), strict=True)
            self.tokenizer = checkpoints[0].tokenizer()
            if any(other.tokenizer().get_vocab() != self.tokenizer.get_vocab() for other in checkpoints[1:]):
                raise BundleError("Its members have different tokenizers.")
        self.device = torch.device(device)
        self.networks: list[Network] = [network.to(self.device).eval() for network in networks]
        self.widths: dict[str, int] = {
            member: network.trunk.embeddings.config.hidden_size
            for network in self.networks
            for member in network.members
        }

    def read(self, passages: Sequence[Passage]) -> Iterator[dict[str, Floats]]:
        for start in range(0, len(passages), _PASSAGES_AT_ONCE):
            yield from self._read(passages[start : start + _PASSAGES_AT_ONCE])

    @torch.inference_mode()
    def _read(self, passages: Sequence[Passage]) -> list[dict[str, Floats]]:
        read: list[dict[str, Floats]] = [{} for _ in passages]
        for rows, batch in batches(dict(enumerate(passages)), self.device):
            for network in self.networks:
                outputs = network(network.word_vectors[batch.ids], batch.padding)
                for member, states in zip(network.members, outputs, strict=True):
                    for row, padded in zip(rows, states.cpu().numpy(), strict=True):
                        read[row][member] = padded[: len(passages[row].ids)]
        return read


def _networks(bundle: Bundle) -> Iterator[tuple[Network, Checkpoint]]:
    manifest = bundle.manifest
    adapted = [member.name for member in manifest.members if member.has_adapters]
    if manifest.backbone and adapted:
        backbone = load_encoder(manifest.backbone, bundle.folder)
        trunk, untuned = split(backbone.model, manifest.backbone.tuned_layers)
        tops = {name: copy.deepcopy(untuned) for name in adapted}
        for name, top in tops.items():
            adapters.merge(top, load_file(bundle.folder / name / adapters.ADAPTERS_FILE))
        yield Network(trunk, tops), backbone
    for member in manifest.members:
        if member.kind == "deberta" and member.checkpoint:
            checkpoint = Checkpoint.load(bundle.folder / member.name)
            trunk, top = split(checkpoint.model, 0)
            yield Network(trunk, {member.name: top}), checkpoint
