"""`probe`: a frozen encoder's mean states, and a linear model."""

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
from .learned import Learned
from .method import Arrays, Sample

if TYPE_CHECKING:
    from ..training.corpora import Author
    from ..training.recipe import Recipe

_MOST_TOKENS = 400


class Probe(Learned):
    SOURCES = ("probe.py",)

    def __init__(self, settings: dict[str, Any], tables: Arrays) -> None:
        folder = fetch(settings["source"], settings["revision"])
        checkpoint = Checkpoint.load(folder, settings["layers"], any_encoder=True)
        found = {**pinned(settings["source"], folder), "digest": checkpoint.digest(whole=True)}
        if settings.get("digest", found["digest"]) != found["digest"]:
            raise BundleError(f"The weights of {settings['source']} are not those that this probe was fitted on.")
        super().__init__(settings | found, tables)
        self._device = best_device()
        self._model = checkpoint.model.to(self._device)
        self._windower = Windower(
            checkpoint.tokenizer(), min(_MOST_TOKENS, self._model.config.max_position_embeddings - 4)
        )

    @classmethod
    def prepare(cls, recipe: "Recipe", authors: Sequence["Author"]) -> Self:
        return cls({"source": recipe.backbone, "revision": recipe.revision, "layers": recipe.layers}, {})

    def read(self, window: Window) -> Floats:
        """The mean over the tokens, and over the upper half of the layers."""
        states = []
        for part in self._windower.cut(window.text) or [self._windower.whole(".")]:
            ids = torch.tensor([self._windower.passage("", part).ids], device=self._device)
            with torch.inference_mode(), mixed_precision(self._device):
                layers = self._model(ids, output_hidden_states=True).hidden_states[1:]
            states.append(torch.cat(layers[len(layers) // 2 :]).float().mean(0)[1:-1])
        return np.asarray(torch.cat(states).mean(0).cpu().numpy())

    def features(self, samples: Sequence[Sample]) -> Floats:
        return np.array([sample.mean for sample in samples])
