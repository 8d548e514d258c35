"""The frozen lower layers' output, computed once for all members, folds and epochs."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial

import numpy as np
import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence
from tqdm import tqdm

from ..scoring.batches import Batch, batches
from ..scoring.encoder import Top, Trunk
from ..scoring.traits import Floats
from ..scoring.windows import Passage, Windower
from .precision import mixed_precision
from .views import Piece
from .work import Tensors, Work, once

_FILE_PIECES = 256


class States:
    def __init__(self, trunk: Trunk, identity: str, windower: Windower, work: Work) -> None:
        self._trunk, self._identity, self._windower, self._work = trunk, identity, windower, work
        self.device = next(trunk.parameters()).device
        self._passages: dict[Piece, Passage] = {}
        self._states: dict[Piece, Tensor] = {}

    def add(self, pieces: Iterable[Piece], label: str) -> None:
        new = [piece for piece in dict.fromkeys(pieces) if piece not in self._states]
        self._passages |= {piece: self._windower.passage(*piece) for piece in new}
        new.sort(key=self._length)
        with tqdm(total=sum(map(self._length, new)), desc=label, unit="token", unit_scale=True, mininterval=1) as bar:
            for start in range(0, len(new), _FILE_PIECES):
                chunk = new[start : start + _FILE_PIECES]
                path = self._work.path("states", self._identity, [self._passages[piece] for piece in chunk])
                lengths = [self._length(piece) for piece in chunk]
                states = once(path, partial(self._encode, chunk))["states"]
                self._states |= zip(chunk, states.split(lengths), strict=True)
                bar.update(sum(lengths))

    def _length(self, piece: Piece) -> int:
        return len(self._passages[piece].ids)

    def _batches(self, pieces: Sequence[Piece]) -> Iterator[tuple[list[Piece], Batch]]:
        return batches({piece: self._passages[piece] for piece in pieces}, self.device)

    @torch.no_grad()
    def _encode(self, pieces: Sequence[Piece]) -> Tensors:
        states: dict[Piece, Tensor] = {}
        for group, batch in self._batches(pieces):
            with mixed_precision(self.device):
                states |= zip(group, self._trunk.of(batch).half().cpu(), strict=True)
        return {"states": torch.cat([states[piece][: self._length(piece)] for piece in pieces])}

    def through(self, top: Top, pieces: Sequence[Piece]) -> Tensor:
        """[pieces, hidden], with gradients."""
        features: dict[Piece, Tensor] = {}
        for group, batch in self._batches(pieces):
            states = pad_sequence([self._states[piece] for piece in group], batch_first=True)
            with mixed_precision(self.device):
                own = top(states.to(self.device).float(), batch.padding)
            features |= zip(group, batch.mean(own), strict=True)
        return torch.stack([features[piece] for piece in pieces])

    @torch.no_grad()
    def features(self, top: Top, pieces: Sequence[Piece], label: str) -> Floats:
        starts = tqdm(range(0, len(pieces), _FILE_PIECES), desc=label, leave=False, mininterval=1)
        return np.concatenate([self.through(top, pieces[at : at + _FILE_PIECES]).cpu().numpy() for at in starts])
