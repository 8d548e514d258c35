"""A bundle's members, loaded: a window to each member's features."""

import copy

import torch
from safetensors.torch import load_file

from . import adapters
from .backbone import Checkpoint, fetch
from .bundle import Backbone, Bundle, reading
from .encoder import Batch, Top, Trunk, best_device, split
from .errors import BundleError
from .head import Head
from .ngrams import Vocabulary
from .traits import Floats
from .windows import Window, Windower


def load_backbone(backbone: Backbone) -> Checkpoint:
    checkpoint = Checkpoint.load(fetch(backbone.source, backbone.revision), backbone.layers)
    if checkpoint.digest() != backbone.digest:
        raise BundleError(f"The weights of {backbone.source} are not those that this model was trained on.")
    return checkpoint


class Ensemble:
    def __init__(self, bundle: Bundle) -> None:
        self.device = best_device()
        self.encoders: dict[str, tuple[Trunk, Top]] = {}
        self.vocabularies: dict[str, Vocabulary] = {}
        self.heads: dict[str, Head] = {}
        with reading(bundle.folder):
            self._load(bundle)

    def _load(self, bundle: Bundle) -> None:
        manifest = bundle.manifest
        checkpoints = []
        if manifest.backbone:
            backbone = load_backbone(manifest.backbone)
            trunk, untuned = split(backbone.model.to(self.device), manifest.backbone.tuned_layers)
            checkpoints.append(backbone)
        for member in manifest.members:
            folder = bundle.folder / member.name
            if member.kind == "ngrams":
                self.vocabularies[member.name] = Vocabulary.load(folder)
                width = len(self.vocabularies[member.name])
            elif member.checkpoint:
                checkpoints.append(Checkpoint.load(folder))
                self.encoders[member.name] = split(checkpoints[-1].model.to(self.device), 0)
                width = checkpoints[-1].model.config.hidden_size
            else:
                top = copy.deepcopy(untuned)
                adapters.merge(top, load_file(folder / adapters.ADAPTERS_FILE))
                self.encoders[member.name] = trunk, top
                width = backbone.model.config.hidden_size
            self.heads[member.name] = Head.load(folder, len(manifest.corpora), width, len(manifest.traits))

        tokenizer = checkpoints[0].tokenizer()
        if any(other.tokenizer().get_vocab() != tokenizer.get_vocab() for other in checkpoints[1:]):
            raise BundleError("Its members have different tokenizers.")
        self.windower = Windower(tokenizer, manifest.window_tokens)

    @torch.inference_mode()
    def features(self, prompt: str, window: Window) -> dict[str, Floats]:
        """A window is always read alone, so that its features cannot depend on a batch."""
        batch = Batch.of([self.windower.passage(prompt, window)], self.device)
        states = {trunk: trunk(batch) for trunk in {trunk for trunk, _ in self.encoders.values()}}
        return {
            **{name: top(states[trunk], batch)[0].cpu().numpy() for name, (trunk, top) in self.encoders.items()},
            **{name: vocabulary.features(window.text) for name, vocabulary in self.vocabularies.items()},
        }
