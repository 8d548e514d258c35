"""The `probe` method is a linear probe: it learns from the mean hidden states of a frozen encoder."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import torch

from ..core.errors import BundleError
from ..core.traits import Floats
from ..engines.backbone import Checkpoint, fetch, pinned
from ..engines.encoder import best_device
from ..engines.precision import mixed_precision
from ..scoring.windows import Window, Windower
from .feature_method import FeatureMethod
from .method import Arrays, Sample

if TYPE_CHECKING:
    from ..training.corpora import Author
    from ..training.recipe import Recipe

_MAX_TOKENS = 400


class Probe(FeatureMethod):
    version = 1

    def __init__(self, settings: dict[str, Any], tables: Arrays) -> None:
        folder = fetch(settings["source"], settings["revision"])
        checkpoint = Checkpoint.load(folder, settings["layers"], any_encoder=True)
        identity = {**pinned(settings["source"], folder), "digest": checkpoint.digest(whole=True)}
        if "digest" in settings and settings["digest"] != identity["digest"]:
            raise BundleError(f"The weights of {settings['source']} are not those that this probe was fitted on.")
        super().__init__(settings | identity, tables)
        self._device = best_device()
        self._model = checkpoint.model.to(self._device)
        max_tokens = min(_MAX_TOKENS, self._model.config.max_position_embeddings - 4)
        self._windower = Windower(checkpoint.tokenizer(), max_tokens)

    @classmethod
    def prepare(cls, recipe: "Recipe", authors: Sequence["Author"]) -> Self:
        return cls({"source": recipe.backbone, "revision": recipe.revision, "layers": recipe.layers}, {})

    def read(self, window: Window) -> Floats:
        """Return the mean hidden state over the tokens and over the upper half of the layers: [width]."""
        states = []
        # The window was cut by words, so it may hold more tokens than the encoder takes, or none.
        for part in self._windower.cut(window.text) or [self._windower.whole(".")]:
            ids = torch.tensor([self._windower.passage("", part).ids], device=self._device)
            with torch.inference_mode(), mixed_precision(self._device):
                layers = self._model(ids, output_hidden_states=True).hidden_states[1:]
            upper_layers = torch.cat(layers[len(layers) // 2 :]).float()  # [layers, tokens, width]
            states.append(upper_layers.mean(0)[1:-1])  # without [CLS] and [SEP]
        return np.asarray(torch.cat(states).mean(0).cpu().numpy())

    def features(self, samples: Sequence[Sample]) -> Floats:
        return np.array([sample.mean_features for sample in samples])
