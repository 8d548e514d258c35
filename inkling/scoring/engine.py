"""What runs a bundle's DeBERTa members."""

from collections.abc import Iterator, Sequence
from typing import Protocol

from tokenizers import Tokenizer

from ..core.traits import Floats
from .windows import Passage


class Engine(Protocol):
    tokenizer: Tokenizer
    widths: dict[str, int]  # each member's hidden size

    def read(self, passages: Sequence[Passage]) -> Iterator[dict[str, Floats]]:
        """For each passage in turn, each member's last states [tokens, hidden]."""
