"""Gradient descent that can be stopped and resumed."""

import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TypeVar

import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from tqdm import tqdm

from .work import Tensors, save

Step = TypeVar("Step")

_CHECKPOINT_SECONDS = 60


def descend(
    parameters: Tensors,
    steps: Sequence[Step],
    loss: Callable[[Step], Tensor],
    rates: Mapping[str, float],
    seed: int,
    checkpoint: Path,
) -> None:
    """Change `parameters` in place, by one pass over `steps`. Each one's rate rises for a tenth of them, then falls."""
    optimiser = torch.optim.AdamW([{"params": [parameter]} for parameter in parameters.values()], fused=True)
    done = _restore(checkpoint, parameters, optimiser) if checkpoint.exists() else 0

    saved = time.monotonic()
    for step in tqdm(range(done, len(steps)), "Fine-tuning", len(steps), leave=False, initial=done, mininterval=1):
        torch.manual_seed(seed + step)  # dropout is then the same whether or not the run was resumed
        progress = (step + 0.5) / len(steps)
        for name, group in zip(parameters, optimiser.param_groups, strict=True):
            group["lr"] = rates[name] * min(progress / 0.1, (1 - progress) / 0.9)
        optimiser.zero_grad()
        loss(steps[step]).backward()
        nn.utils.clip_grad_norm_(parameters.values(), 1.0)
        optimiser.step()
        if step + 1 == len(steps) or time.monotonic() - saved > _CHECKPOINT_SECONDS:
            moments = {f"{name}/{key}": x for name, p in parameters.items() for key, x in optimiser.state[p].items()}
            save(checkpoint, {**parameters, **moments, "done": torch.tensor(step + 1)})
            saved = time.monotonic()


def _restore(checkpoint: Path, parameters: Tensors, optimiser: torch.optim.Optimizer) -> int:
    saved = load_file(checkpoint)
    state = optimiser.state_dict()
    for index, (name, parameter) in enumerate(parameters.items()):
        parameter.data.copy_(saved[name])
        if f"{name}/step" in saved:  # a weight that the model never uses has no moments
            state["state"][index] = {key: saved[f"{name}/{key}"].clone() for key in ("step", "exp_avg", "exp_avg_sq")}
    optimiser.load_state_dict(state)
    return int(saved["done"])
