"""Fine-tuning one member's adapters, under a head that was fitted in closed form."""

import copy
import time
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from tqdm import tqdm

from ..scoring.adapters import adaptable
from ..scoring.encoder import Top
from ..scoring.head import Head, evidence
from .recipe import Recipe
from .states import States
from .targets import Targets
from .views import View, pooling
from .work import Tensors, save

_CHECKPOINT_SECONDS = 60


def attach_adapters(top: Top, rank: int, seed: int) -> Tensors:
    """Give each adaptable weight a trainable low-rank change, which starts at zero."""
    generator = torch.Generator().manual_seed(seed)
    adapters: Tensors = {}
    for name, linear in adaptable(top):
        rows, columns = linear.weight.shape
        down = nn.Parameter((torch.randn(rank, columns, generator=generator) / columns**0.5).to(linear.weight.device))
        up = nn.Parameter(linear.weight.new_zeros(rows, rank))
        linear.register_forward_hook(lambda _, inputs, output, d=down, u=up: output + inputs[0] @ d.T @ u.T)
        adapters |= {f"{name}.down": down, f"{name}.up": up}
    return adapters


def finetune(
    untuned: Top,
    head: Head,
    views: Sequence[View],
    states: States,
    targets: Targets,
    recipe: Recipe,
    seed: int,
    checkpoint: Path,
) -> Tensors:
    """One pass over `views` in their order, resuming from `checkpoint`. Returns the adapters."""
    top = copy.deepcopy(untuned)
    adapters = attach_adapters(top, recipe.rank, seed)
    optimiser = torch.optim.AdamW(adapters.values(), recipe.learning_rate)
    batches = _batches(views, recipe.authors_per_step)
    done = _restore(checkpoint, adapters, optimiser) if checkpoint.exists() else 0

    saved = time.monotonic()
    for step in tqdm(range(done, len(batches)), "Fine-tuning", len(batches), leave=False, initial=done, mininterval=1):
        progress = (step + 0.5) / len(batches)
        optimiser.param_groups[0]["lr"] = recipe.learning_rate * min(progress / 0.1, (1 - progress) / 0.9)
        optimiser.zero_grad()
        _loss(top, head, batches[step], states, targets, recipe.half_words).backward()
        nn.utils.clip_grad_norm_(adapters.values(), 1.0)
        optimiser.step()
        if time.monotonic() - saved > _CHECKPOINT_SECONDS:
            moments = {f"{name}/{key}": x for name, p in adapters.items() for key, x in optimiser.state[p].items()}
            save(checkpoint, {**adapters, **moments, "done": torch.tensor(step + 1)})
            saved = time.monotonic()
    return adapters


def _batches(views: Sequence[View], size: int) -> list[list[View]]:
    """Each from one corpus, in the order of their first views."""
    batches: list[list[View]] = []
    filling: dict[int, list[View]] = {}
    for view in views:
        corpus = view.author.corpus
        if corpus not in filling or len(filling[corpus]) == size:
            filling[corpus] = []
            batches.append(filling[corpus])
        filling[corpus].append(view)
    return batches


def _loss(top: Top, head: Head, views: Sequence[View], states: States, targets: Targets, half_words: int) -> Tensor:
    """Squared error in standard deviations, over authors of one corpus."""

    def tensor(values: object) -> Tensor:
        return torch.tensor(np.array(values), dtype=torch.float32, device=states.device)

    baselines = (np.array([head.baseline(view.demographics) for view in views]) - targets.bias) / targets.unit
    wanted = targets.of([view.author for view in views]) - baselines
    labelled = ~np.isnan(wanted[0])
    # A batch's mean label is noise, and so easy to follow that it would drown the differences between authors.
    wanted -= wanted.mean(axis=0)

    pieces, pool = pooling(views)
    features = tensor(pool.toarray()) @ states.through(top, pieces)  # [views, hidden]
    corpus = views[0].author.corpus
    from_text = features @ tensor(head.weight[corpus]) + tensor(head.offset[corpus])
    strength = tensor([[evidence(view.words, half_words)] for view in views])
    errors = strength * from_text / tensor(targets.unit) - tensor(wanted)
    return errors[:, labelled].square().mean()


def _restore(checkpoint: Path, adapters: Tensors, optimiser: torch.optim.Optimizer) -> int:
    saved = load_file(checkpoint)
    state = optimiser.state_dict()
    for index, (name, parameter) in enumerate(adapters.items()):
        parameter.data.copy_(saved[name])
        state["state"][index] = {key: saved[f"{name}/{key}"].clone() for key in ("step", "exp_avg", "exp_avg_sq")}
    optimiser.load_state_dict(state)
    return int(saved["done"])
