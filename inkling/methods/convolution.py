"""The network of `cnn`, and its training."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from ..core.traits import Floats
from ..training.ridge import ridge
from .method import Arrays, Task

LONGEST = 3  # words in an n-gram
FILTERS, HIDDEN = 200, 200  # for each length of n-gram; in the hidden layer

_HELD_OUT = 7  # one in so many authors tells a network when to stop
_PATIENCE = 1  # epochs
_LEAST_STEPS = 30  # in an epoch, so that a small corpus is gone through several times
_DROPOUT = 0.5
_POOLED_WEIGHT = 0.6  # beside the cues
_AVERAGING = 0.98

Network = dict[str, Tensor]


@dataclass(frozen=True)
class Documents:
    vectors: Tensor  # [words, width]
    tokens: list[Tensor]  # each document's sentences, with gaps between them
    cues: Tensor  # [documents, cues]


def _pooled(filters: Tensor, documents: Documents, chosen: Sequence[int]) -> Tensor:
    """[chosen, 3 * FILTERS]: the maximum over a sentence's n-grams and then over sentences, which is that over all.

    Only the n-gram that wins has a gradient. So it is found without one, and only its product is taken again.
    """
    width, winners = documents.vectors.shape[1], []
    with torch.no_grad():
        for at in chosen:
            grams = documents.tokens[at].unfold(0, LONGEST, 1)
            inputs = documents.vectors[grams].flatten(1)  # [n-grams, 3 * width]
            products = [own[:, : n * width] @ inputs[:, : n * width].T for n, own in enumerate(filters, 1)]
            winners.append(grams[np.concatenate([each.numpy().argmax(axis=1) for each in products])])
    best = documents.vectors[torch.stack(winners)].view(len(chosen), *filters.shape)
    reach = torch.arange(LONGEST * width) < width * torch.arange(1, LONGEST + 1)[:, None, None]
    return torch.einsum("dnfw,nfw->dnf", best, filters * reach).flatten(1)


def _inputs(network: Network, pooled: Tensor, cues: Tensor) -> Tensor:
    return torch.cat([_POOLED_WEIGHT * ((pooled - network["centre"]) / network["spread"]).clamp(-4, 4), cues], dim=1)


def _forward(network: Network, documents: Documents, chosen: Sequence[int], dropout: float = 0) -> Tensor:
    inputs = _inputs(network, _pooled(network["filters"], documents, chosen), documents.cues[list(chosen)])
    hidden = torch.sigmoid(functional.dropout(inputs, dropout) @ network["hidden"] + network["hidden_bias"])
    return (hidden - 0.5) @ network["output"] + network["output_bias"]


@torch.no_grad()
def _answers(network: Network, documents: Documents, chosen: Sequence[int]) -> Tensor:
    return torch.cat([_forward(network, documents, chosen[at : at + 32]) for at in range(0, len(chosen), 32)])


def predict(weights: Arrays, documents: Documents) -> Floats:
    network = {name: torch.tensor(array) for name, array in weights.items()}
    return np.asarray(_answers(network, documents, range(len(documents.tokens))).numpy())


def train(documents: Documents, task: Task) -> list[Arrays]:
    """Each member is stopped by other authors."""
    random = np.random.default_rng(task.recipe.seed)
    share = random.permutation(task.groups.max() + 1)[task.groups] % min(_HELD_OUT, task.groups.max() + 1)
    networks = []
    for member in range(task.recipe.members):
        torch.manual_seed(int(random.integers(2**32)))
        held = share == member % (share.max() + 1)
        networks.append(_train(documents, task, np.flatnonzero(~held).tolist(), np.flatnonzero(held).tolist(), random))
    return [{name: tensor.numpy() for name, tensor in each.items()} for each in networks]


def _first(documents: Documents, task: Task, chosen: list[int]) -> Network:
    """Each filter begins as a row of words, and the layers above as the best linear model of what those find."""
    counts = torch.cat([documents.tokens[at] for at in chosen]).bincount(minlength=len(documents.vectors))
    odds = counts.float().sqrt() + 1e-9  # by their plain frequency, most would be "the" and "I"
    odds[0] = 0
    filters = documents.vectors[torch.multinomial(odds, LONGEST**2 * FILTERS, True)].view(LONGEST, FILTERS, -1)
    pooled = torch.cat([_pooled(filters, documents, chosen[at : at + 32]) for at in range(0, len(chosen), 32)])
    network = {"filters": filters, "centre": pooled.mean(dim=0), "spread": pooled.std(dim=0).clamp(min=0.05)}
    inputs = _inputs(network, pooled, documents.cues[chosen])
    linear = torch.tensor(ridge(inputs.numpy(), task.wanted[chosen], task.groups[chosen])[0], dtype=torch.float32)
    # Near zero a sigmoid is a line with a slope of a quarter, so these two layers undo each other.
    mixing = torch.linalg.qr(torch.randn(HIDDEN, linear.shape[1]))[0]
    return network | {
        "hidden": linear @ mixing.T * 4,
        "hidden_bias": torch.zeros(HIDDEN),
        "output": mixing.contiguous(),
        "output_bias": -(inputs.mean(dim=0) @ linear),
    }


def _train(documents: Documents, task: Task, own: list[int], held: list[int], random: np.random.Generator) -> Network:
    recipe, wanted = task.recipe, torch.tensor(task.wanted, dtype=torch.float32)
    network = _first(documents, task, own)
    learned = [tensor.requires_grad_() for name, tensor in network.items() if name not in ("centre", "spread")]
    optimiser = torch.optim.Adam(learned, recipe.learning_rate)
    average = {name: tensor.detach().clone() for name, tensor in network.items()}

    def held_out_loss() -> float:
        return functional.mse_loss(_answers(average, documents, held), wanted[held]).item()

    best, least_loss, best_epoch = {name: tensor.clone() for name, tensor in average.items()}, held_out_loss(), -1
    rounds = math.ceil(_LEAST_STEPS * recipe.batch_size / len(own))
    for epoch in range(recipe.epochs):
        order = [at for _ in range(rounds) for at in random.permutation(own).tolist()]
        for start in range(0, len(order), recipe.batch_size):
            chosen = order[start : start + recipe.batch_size]
            optimiser.zero_grad()
            functional.mse_loss(_forward(network, documents, chosen, _DROPOUT), wanted[chosen]).backward()
            optimiser.step()
            for name, tensor in network.items():
                average[name].lerp_(tensor.detach(), 1 - _AVERAGING)
        if (loss := held_out_loss()) < least_loss:
            best, least_loss, best_epoch = {name: tensor.clone() for name, tensor in average.items()}, loss, epoch
        elif epoch - best_epoch >= _PATIENCE:
            break
    return best
