"""Defines and trains the network of `cnn`.

Filters over n-grams of word vectors are max-pooled over a document, joined with its cues, and passed through one
hidden layer. The word vectors stay frozen.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from ..core.traits import Floats
from ..training.ridge import ridge
from .method import Arrays, TrainingSet

MAX_NGRAM = 3  # words
PADDING = 0  # the id of the token whose vector is zero

_FILTERS = 200  # for each length of n-gram
_HIDDEN_UNITS = 200
_VALIDATION_FOLDS = 7  # a member holds out one of them, for early stopping
_PATIENCE = 1  # epochs
_MIN_STEPS = 30  # in an epoch, so that a small corpus is gone through several times
_DROPOUT = 0.5
_POOLED_WEIGHT = 0.6  # relative to the cues
_EMA_DECAY = 0.98
_INFERENCE_BATCH = 32

Network = dict[str, Tensor]


@dataclass(frozen=True)
class Documents:
    embeddings: Tensor  # [vocabulary, width]
    tokens: list[Tensor]  # for each document, [tokens]: its sentences, with padding between them
    cues: Tensor  # [documents, cues]


def _batches(indices: Sequence[int], size: int) -> list[Sequence[int]]:
    return [indices[start : start + size] for start in range(0, len(indices), size)]


def _max_pool(filters: Tensor, documents: Documents, batch: Sequence[int]) -> Tensor:
    """Return each filter's highest response in each document: [batch, MAX_NGRAM * filters].

    `filters` is [MAX_NGRAM, filters, MAX_NGRAM * width], and a filter of length n uses its first n * width weights.
    Only the n-gram that wins has a gradient. So it is found without one, and only its product is taken again.
    """
    width = documents.embeddings.shape[1]
    winners = []
    with torch.no_grad():
        for index in batch:
            ngrams = documents.tokens[index].unfold(0, MAX_NGRAM, 1)  # [n-grams, MAX_NGRAM]
            inputs = documents.embeddings[ngrams].flatten(1)  # [n-grams, MAX_NGRAM * width]
            positions = []
            for length, weights in enumerate(filters, 1):
                responses = weights[:, : length * width] @ inputs[:, : length * width].T  # [filters, n-grams]
                positions.append(responses.numpy().argmax(axis=1))
            winners.append(ngrams[np.concatenate(positions)])  # [MAX_NGRAM * filters, MAX_NGRAM]
    winning_inputs = documents.embeddings[torch.stack(winners)].view(len(batch), *filters.shape)
    lengths = torch.arange(1, MAX_NGRAM + 1)[:, None, None]
    mask = torch.arange(MAX_NGRAM * width) < width * lengths  # [MAX_NGRAM, 1, MAX_NGRAM * width]
    return torch.einsum("dnfw,nfw->dnf", winning_inputs, filters * mask).flatten(1)


def _hidden_inputs(network: Network, pooled: Tensor, cues: Tensor) -> Tensor:
    """Standardise the pooled responses, and append the cues: [batch, MAX_NGRAM * filters + cues]."""
    standardised = ((pooled - network["centre"]) / network["spread"]).clamp(-4, 4)
    return torch.cat([_POOLED_WEIGHT * standardised, cues], dim=1)


def _forward(network: Network, documents: Documents, batch: Sequence[int], dropout: float = 0) -> Tensor:
    """Return standard scores: [batch, traits]."""
    pooled = _max_pool(network["filters"], documents, batch)
    inputs = _hidden_inputs(network, pooled, documents.cues[list(batch)])
    hidden = torch.sigmoid(functional.dropout(inputs, dropout) @ network["hidden"] + network["hidden_bias"])
    return (hidden - 0.5) @ network["output"] + network["output_bias"]


@torch.no_grad()
def _infer(network: Network, documents: Documents, indices: Sequence[int]) -> Tensor:
    return torch.cat([_forward(network, documents, batch) for batch in _batches(indices, _INFERENCE_BATCH)])


def predict(weights: Arrays, documents: Documents) -> Floats:
    """Return one member's standard scores: [documents, traits]."""
    network = {name: torch.tensor(array) for name, array in weights.items()}
    return np.asarray(_infer(network, documents, range(len(documents.tokens))).numpy())


def train(documents: Documents, training_set: TrainingSet) -> list[Arrays]:
    """Return each member's weights. The members take turns in which authors they hold out for early stopping."""
    random = np.random.default_rng(training_set.recipe.seed)
    group_count = training_set.groups.max() + 1
    folds = random.permutation(group_count)[training_set.groups] % min(_VALIDATION_FOLDS, group_count)  # [documents]
    members = []
    for member in range(training_set.recipe.members):
        torch.manual_seed(int(random.integers(2**32)))
        is_held_out = folds == member % (folds.max() + 1)
        training = np.flatnonzero(~is_held_out).tolist()
        validation = np.flatnonzero(is_held_out).tolist()
        network = _train_member(documents, training_set, training, validation, random)
        members.append({name: tensor.numpy() for name, tensor in network.items()})
    return members


def _initialise(documents: Documents, training_set: TrainingSet, indices: list[int]) -> Network:
    """Start each filter as the vectors of random words, and the layers above as a ridge regression on their output."""
    counts = torch.cat([documents.tokens[index] for index in indices]).bincount(minlength=len(documents.embeddings))
    odds = counts.float().sqrt() + 1e-9  # by their plain frequency, most would be "the" and "I"
    odds[PADDING] = 0
    token_ids = torch.multinomial(odds, MAX_NGRAM**2 * _FILTERS, replacement=True)
    filters = documents.embeddings[token_ids].view(MAX_NGRAM, _FILTERS, -1)
    pooled = torch.cat([_max_pool(filters, documents, batch) for batch in _batches(indices, _INFERENCE_BATCH)])
    network = {"filters": filters, "centre": pooled.mean(dim=0), "spread": pooled.std(dim=0).clamp(min=0.05)}

    inputs = _hidden_inputs(network, pooled, documents.cues[indices])
    ridge_weights, _ = ridge(inputs.numpy(), training_set.targets[indices], training_set.groups[indices])
    linear = torch.tensor(ridge_weights, dtype=torch.float32)  # [inputs, traits]
    # Near zero a sigmoid is a line with a slope of a quarter. With an orthonormal basis on both sides of it, the two
    # layers together therefore compute `linear`.
    basis = torch.linalg.qr(torch.randn(_HIDDEN_UNITS, linear.shape[1]))[0]  # [hidden units, traits]
    return network | {
        "hidden": linear @ basis.T * 4,
        "hidden_bias": torch.zeros(_HIDDEN_UNITS),
        "output": basis.contiguous(),
        "output_bias": -(inputs.mean(dim=0) @ linear),
    }


def _copy(network: Network) -> Network:
    return {name: tensor.detach().clone() for name, tensor in network.items()}


def _train_member(
    documents: Documents,
    training_set: TrainingSet,
    training: list[int],
    validation: list[int],
    random: np.random.Generator,
) -> Network:
    """Return the exponential moving average (EMA) of the weights, from the epoch with the lowest validation loss."""
    recipe = training_set.recipe
    targets = torch.tensor(training_set.targets, dtype=torch.float32)
    network = _initialise(documents, training_set, training)
    parameters = [tensor.requires_grad_() for name, tensor in network.items() if name not in ("centre", "spread")]
    optimiser = torch.optim.Adam(parameters, recipe.learning_rate)
    average = _copy(network)

    def validation_loss() -> float:
        return functional.mse_loss(_infer(average, documents, validation), targets[validation]).item()

    best, best_loss, best_epoch = _copy(average), validation_loss(), -1
    passes = math.ceil(_MIN_STEPS * recipe.batch_size / len(training))
    for epoch in range(recipe.epochs):
        order = [index for _ in range(passes) for index in random.permutation(training).tolist()]
        for batch in _batches(order, recipe.batch_size):
            optimiser.zero_grad()
            functional.mse_loss(_forward(network, documents, batch, _DROPOUT), targets[list(batch)]).backward()
            optimiser.step()
            for name, tensor in network.items():
                average[name].lerp_(tensor.detach(), 1 - _EMA_DECAY)
        loss = validation_loss()
        if loss < best_loss:
            best, best_loss, best_epoch = _copy(average), loss, epoch
        elif epoch - best_epoch >= _PATIENCE:
            break
    return best
