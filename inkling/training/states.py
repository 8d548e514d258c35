"""The output of the layers that no fine-tuning changes, computed once for all members, folds and epochs."""

from collections.abc import Iterable, Iterator, Sequence

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from ..core.traits import Floats
from ..engines.batches import PaddedBatch, batches
from ..engines.encoder import Top, Trunk, through
from ..engines.precision import mixed_precision
from ..scoring.windows import Passage
from .work import PassageTensors, Work


class States:
    def __init__(self, trunk: Trunk, identity: object, work: Work) -> None:
        self._trunk, self.device = trunk, next(trunk.parameters()).device
        self.identity, self.width = identity, trunk.embeddings.config.hidden_size
        self._kept = PassageTensors(work.path("states", identity))

    def add(self, passages: Iterable[Passage]) -> None:
        self._kept.fill(passages, self._encode, "Reading the texts")

    @torch.no_grad()
    def _encode(self, passages: Sequence[Passage]) -> dict[Passage, Tensor]:
        states: dict[Passage, Tensor] = {}
        for group, batch in batches({passage: passage for passage in passages}, self.device):
            with mixed_precision(self.device):
                padded = self._trunk.of(batch).half().cpu()
            states |= {passage: row[: len(passage.ids)].clone() for passage, row in zip(group, padded, strict=True)}
        return states

    def _batches(self, passages: Sequence[Passage]) -> Iterator[tuple[list[Passage], PaddedBatch, Tensor]]:
        for group, batch in batches({passage: passage for passage in passages}, self.device):
            padded = pad_sequence([self._kept[passage] for passage in group], batch_first=True)
            yield group, batch, padded.to(self.device).float()

    def tokens(self, layers: Top, passages: Sequence[Passage]) -> Tensor:
        """[tokens, hidden], with gradients: the states above `layers` of each window's own tokens, in order."""
        states: dict[Passage, Tensor] = {}
        for group, batch, below in self._batches(passages):
            with mixed_precision(self.device):
                above = layers(below, batch.padding).float()
            for passage, row in zip(group, above.unbind(), strict=True):
                states[passage] = row[passage.start : len(passage.ids) - 1]
        return torch.cat([states[passage] for passage in passages])

    @torch.no_grad()
    def mean(self, layers: Top, passages: Sequence[Passage]) -> Floats:
        """[hidden]: the mean of those states."""
        return self.tokens(layers, passages).mean(0).cpu().numpy()

    @torch.no_grad()
    def means(self, shared: Top, tops: Sequence[Top], passages: Sequence[Passage]) -> dict[Passage, Tensor]:
        """For each passage, [tops, hidden]: its window's mean state above the `shared` layers and each top."""
        means: dict[Passage, Tensor] = {}
        for group, batch, below in self._batches(passages):
            with mixed_precision(self.device):
                outputs = through(tops, shared(below, batch.padding), batch.padding)
            stacked = torch.stack([batch.mean(states.float()) for states in outputs], dim=1).cpu()
            means |= {passage: row.clone() for passage, row in zip(group, stacked, strict=True)}
        return means
