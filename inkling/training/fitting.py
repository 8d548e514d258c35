"""A fitted member."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..scoring.head import Head
from .views import Piece

Matrix = Any  # dense or sparse, [rows, features]
Featurise = Callable[[Sequence[Piece]], Matrix]


@dataclass(frozen=True)
class Fitted:
    head: Head
    featurise: Featurise
    save_weights: Callable[[Path], object]

    def save(self, folder: Path) -> None:
        folder.mkdir()
        self.head.save(folder)
        self.save_weights(folder)
