"""Passages, padded into tensors."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple, TypeVar

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from ..scoring.windows import Passage

Key = TypeVar("Key")


class PaddedBatch(NamedTuple):
    ids: Tensor  # [passages, tokens]
    padding: Tensor  # [passages, 1, 1, tokens]: 0, or minus infinity past the end
    shares: Tensor  # [passages, tokens, 1]: each token's share of its window's mean

    @classmethod
    def of(cls, passages: Sequence[Passage], device: torch.device) -> "PaddedBatch":
        ids = pad_sequence([torch.tensor(p.ids) for p in passages], batch_first=True)
        places = torch.arange(ids.shape[1])
        starts, ends = torch.tensor([(p.start, len(p.ids)) for p in passages]).T[..., None]
        padding = torch.where(places < ends, 0.0, -torch.inf)
        shares = ((places >= starts) & (places < ends - 1)) / (ends - 1 - starts)
        return cls(ids.to(device), padding[:, None, None].to(device), shares[..., None].to(device))

    def mean(self, states: Tensor) -> Tensor:
        """[passages, hidden]: the mean state of each window's own tokens, without the prompt's."""
        return (self.shares * states).sum(1)


def batches(passages: Mapping[Key, Passage], device: torch.device) -> Iterator[tuple[list[Key], PaddedBatch]]:
    """Passages of like length go together, so that little is padding."""
    tokens = 1024 if device.type == "cpu" else 8192
    length = {key: len(passage.ids) for key, passage in passages.items()}
    rest = sorted(passages, key=length.__getitem__)
    while rest:
        longest = length[rest[-1]]
        group = [key for key in rest[-(tokens // longest) :] if length[key] > 0.8 * longest]
        del rest[-len(group) :]
        yield group, PaddedBatch.of([passages[key] for key in group], device)
