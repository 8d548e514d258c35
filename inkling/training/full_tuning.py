"""Fine-tuning every weight of a member on single windows, as Li and Weng (2022) do."""

import copy
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from random import Random

import numpy as np
import torch
from torch import Tensor, nn
from tqdm import tqdm

from ..core.traits import Floats
from ..engines.backbone import Checkpoint
from ..engines.batches import PaddedBatch, batches
from ..engines.encoder import split
from ..engines.precision import mixed_precision
from ..scoring.windows import Passage, Windower
from .augmentation import drop_fields
from .corpora import Author
from .examples import Examples
from .fitting import Fitted
from .heads import wrap_linear
from .optimise import descend
from .recipe import Recipe
from .targets import Targets
from .views import Piece, View

Labelled = tuple[Passage, Floats]  # with its author's labels, as standard scores

_SORTED_STEPS = 16  # examples are sorted by length within this many steps, so that little is padding


class FullTuning:
    def __init__(self, checkpoint: Checkpoint, windower: Windower, recipe: Recipe) -> None:
        self._untuned, self._windower, self._recipe = checkpoint, windower, recipe
        self._device = checkpoint.model.device

    def fit(self, views: Sequence[View], targets: Targets, seed: int, checkpoint: Path) -> Fitted:
        """`views` show each of the member's authors whole."""
        torch.manual_seed(seed)
        model = copy.deepcopy(self._untuned.model).train().requires_grad_(True)
        linear = nn.Linear(model.config.hidden_size, len(targets.scales)).to(self._device)

        def loss(examples: Sequence[Labelled]) -> Tensor:
            batch = PaddedBatch.of([passage for passage, _ in examples], self._device)
            standard_scores = torch.tensor(
                np.array([labels for _, labels in examples], np.float32), device=self._device
            )
            with mixed_precision(self._device):
                states = model(batch.ids, (batch.padding[:, 0, 0] == 0).long()).last_hidden_state
            errors: Tensor = linear(batch.mean(states)) - standard_scores.nan_to_num()
            return errors[~standard_scores.isnan()].square().mean()

        parameters = dict(nn.ModuleDict({"model": model, "head": linear}).named_parameters())
        steps = self._steps(list(dict.fromkeys(view.author for view in views)), targets, seed)
        descend({**parameters}, steps, loss, dict.fromkeys(parameters, self._recipe.learning_rate), seed, checkpoint)
        model.zero_grad()

        tuned = replace(self._untuned, model=model.eval().requires_grad_(False))
        featurise = partial(self._features, tuned)
        weight, bias = linear.weight.numpy(force=True).T, linear.bias.numpy(force=True)
        return Fitted(wrap_linear(weight, bias, views, featurise, targets), featurise, tuned.save)

    def _steps(self, authors: Sequence[Author], targets: Targets, seed: int) -> list[list[Labelled]]:
        """Each epoch reads a new augmented copy of every author."""
        recipe, random, size = self._recipe, Random(seed), self._recipe.batch_size
        maker = Examples(self._windower, recipe.prompt, {})
        steps = []
        for _ in range(recipe.epochs):
            examples: list[Labelled] = []
            for author, labels in zip(authors, targets.of(authors), strict=True):
                given = drop_fields(author.demographics, recipe.field_dropout, random)
                augmented = maker.augmented(author, given, recipe.punctuation, recipe.windows_per_text, random)
                examples += [(passage, labels) for passage in augmented.passages]
            random.shuffle(examples)
            for start in range(0, len(examples), size * _SORTED_STEPS):
                run = sorted(examples[start : start + size * _SORTED_STEPS], key=lambda example: len(example[0].ids))
                sorted_steps = [run[at : at + size] for at in range(0, len(run), size)]
                steps += random.sample(sorted_steps, len(sorted_steps))
        return steps

    @torch.no_grad()
    def _features(self, checkpoint: Checkpoint, pieces: Sequence[Piece]) -> Floats:
        trunk, _ = split(checkpoint.model, 0)
        features = np.empty((len(pieces), checkpoint.model.config.hidden_size), np.float32)
        passages = {row: self._windower.passage(*piece) for row, piece in enumerate(pieces)}
        for rows, batch in tqdm(batches(passages, self._device), "Scoring", leave=False, mininterval=1):
            with mixed_precision(self._device):
                features[rows] = batch.mean(trunk.of(batch)).numpy(force=True)
        return features
