"""What it takes to fit one member, and what comes of it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..scoring.head import Head
from .targets import Targets
from .views import Piece, View

Matrix = Any  # dense or sparse, [rows, features]
Featurise = Callable[[Sequence[Piece]], Matrix]


@dataclass(frozen=True)
class Lesson:
    """All that a member may learn from."""

    views: list[View]  # each author whole, with and without demographics
    copies: list[list[View]]  # augmented, by epoch
    targets: Targets
    seed: int
    checkpoint: Path


@dataclass(frozen=True)
class Fitted:
    head: Head
    featurise: Featurise
    save_weights: Callable[[Path], object]

    def save(self, folder: Path) -> None:
        folder.mkdir()
        self.head.save(folder)
        self.save_weights(folder)
