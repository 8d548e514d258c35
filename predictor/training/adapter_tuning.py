"""Fine-tuning adapters on a member's upper layers, under a head that was fitted in closed form."""

import copy
from collections.abc import Sequence
from functools import partial

import numpy as np
import torch
from safetensors.torch import save_file
from torch import Tensor, nn

from ..scoring import adapters
from ..scoring.backbone import Checkpoint
from ..scoring.bundle import Backbone
from ..scoring.encoder import Top, split
from ..scoring.head import Head, Heads, evidence
from ..scoring.traits import Floats
from ..scoring.windows import Windower
from .descent import descend
from .fitting import Fitted, Lesson
from .heads import fit_head
from .recipe import Recipe
from .states import States
from .targets import Targets
from .views import Piece, View, pooling
from .work import Tensors, Work, once


class AdapterTuning:
    def __init__(self, checkpoint: Checkpoint, backbone: Backbone, windower: Windower, recipe: Recipe, work: Work):
        self._recipe, self._backbone, self._work = recipe, backbone, work
        trunk, self._untuned = split(checkpoint.model, backbone.tuned_layers)
        self._states = States(trunk, repr(backbone), windower, work)
        self._features: dict[Piece, Floats] = {}

    def prepare(self, views: Sequence[View], copies: dict[str, list[list[View]]]) -> None:
        """Run the frozen layers, once for all members and folds."""
        self._states.add(pooling(views)[0], "Reading the texts")
        for member, epochs in copies.items():
            pieces = (piece for epoch in epochs for view in epoch for piece in view.pieces)
            self._states.add(pieces, f"Reading the copies for {member}")
        whole = pooling([view for view in views if view.extent == "author"])[0]

        def read() -> Tensors:
            return {"features": torch.from_numpy(self._states.features(self._untuned, whole, "Untuned features"))}

        path = self._work.path("untuned", self._backbone, [(prompt, window.ids) for prompt, window in whole])
        self._features = dict(zip(whole, once(path, read)["features"].numpy(), strict=True))

    def untuned_features(self, pieces: Sequence[Piece]) -> Floats:
        return np.array([self._features[piece] for piece in pieces])

    def fit(self, lesson: Lesson) -> Fitted:
        recipe = self._recipe
        head = fit_head(lesson.views, self.untuned_features, lesson.targets, recipe)
        learner = copy.deepcopy(self._untuned)
        changes = _attach_adapters(learner, recipe.rank, lesson.seed)
        steps = _steps([view for epoch in lesson.copies for view in epoch], recipe.batch_size)
        loss = partial(self._loss, learner, head, lesson.targets)
        descend(changes, steps, loss, recipe.learning_rate, lesson.seed, lesson.checkpoint)

        tuned = {name: change.detach().cpu() for name, change in changes.items()}
        top = copy.deepcopy(self._untuned)
        adapters.merge(top, tuned)
        featurise = partial(self._states.features, top, label="Scoring held-out authors")
        return Fitted(head, featurise, lambda folder: save_file(tuned, folder / adapters.ADAPTERS_FILE))

    def _loss(self, top: Top, head: Head, targets: Targets, views: Sequence[View]) -> Tensor:
        """Squared error in standard deviations, over the pooled texts of authors of one corpus."""

        def tensor(values: object) -> Tensor:
            return torch.tensor(np.array(values), dtype=torch.float32, device=self._states.device)

        heads = Heads([head])
        baselines = np.array([heads.from_numbers(view.demographics)[0] for view in views]) / targets.unit
        wanted = targets.of([view.author for view in views]) - baselines
        labelled = ~np.isnan(wanted[0])
        # A batch's mean label is noise, and so easy to follow that it would drown the differences between authors.
        # Each label is therefore measured from the mean of the others.
        wanted -= (wanted.sum(axis=0) - wanted) / max(len(views) - 1, 1)

        pieces, pool = pooling(views)
        features = tensor(pool.toarray()) @ self._states.through(top, pieces)  # [views, hidden]
        corpus = views[0].author.corpus
        from_text = features @ tensor(head.weight[corpus]) + tensor(head.offset[corpus])
        strength = tensor([[evidence(view.words, self._recipe.half_words)] for view in views])
        errors = strength * from_text / tensor(targets.unit) - tensor(wanted)
        return errors[:, labelled].square().mean()


def _attach_adapters(top: Top, rank: int, seed: int) -> Tensors:
    """Give each adaptable weight a trainable low-rank change, which starts at zero."""
    generator = torch.Generator().manual_seed(seed)
    changes: Tensors = {}
    for name, linear in adapters.adaptable(top):
        rows, columns = linear.weight.shape
        down = nn.Parameter((torch.randn(rank, columns, generator=generator) / columns**0.5).to(linear.weight.device))
        up = nn.Parameter(linear.weight.new_zeros(rows, rank))
        linear.register_forward_hook(lambda _, inputs, output, d=down, u=up: output + inputs[0] @ d.T @ u.T)
        changes |= {f"{name}.down": down, f"{name}.up": up}
    return changes


def _steps(views: Sequence[View], size: int) -> list[list[View]]:
    """Each from one corpus, in the order of their first views."""
    steps: list[list[View]] = []
    filling: dict[int, list[View]] = {}
    for view in views:
        corpus = view.author.corpus
        if corpus not in filling or len(filling[corpus]) == size:
            filling[corpus] = []
            steps.append(filling[corpus])
        filling[corpus].append(view)
    return steps
