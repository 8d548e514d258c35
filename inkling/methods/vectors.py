"""Pretrained word vectors: a hub model's embedding table, or a word2vec file."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from ..core.errors import InklingError
from ..core.traits import Floats
from . import cache
from .method import Arrays
from .style import Lexicon

if TYPE_CHECKING:
    from ..training.recipe import Recipe

_MOST = 30_000  # tables list their frequent words first
_NEAR = 0.7  # cosine
_WORD = re.compile(r"[a-z]+(?:'[a-z]+)?")


@dataclass(frozen=True)
class Vectors:
    words: list[str]
    table: Floats  # [words, width], centred and of length one

    @classmethod
    def of(cls, recipe: "Recipe") -> "Vectors":
        source, revision = (recipe.vectors, None) if recipe.vectors else (recipe.backbone, recipe.revision)
        if Path(source).is_file():
            words, table = _from_word2vec(Path(source))
        elif Path(source).suffix.lower() in (".bin", ".gz", ".txt", ".vec"):
            raise InklingError(f"The word vectors {source} do not exist.")
        else:
            words, table = _from_model(source, revision)
        places: dict[str, int] = {}
        for place, word in enumerate(words):
            if _WORD.fullmatch(word) and len(places) < _MOST:
                places.setdefault(word, place)
        if len(places) < 2:
            raise InklingError(f"{source} has no vectors for English words in lower case.")
        table = table[list(places.values())].astype(np.float32)
        return cls(list(places), _unit(table - table.mean(axis=0)))

    def reduced(self, width: int) -> Floats:
        """On their first principal components."""
        _, directions = np.linalg.eigh(self.table.T.astype(np.float64) @ self.table)
        return _unit(self.table @ directions[:, ::-1][:, :width].astype(np.float32))

    def widen(self, lexicon: Lexicon, neighbours: int) -> Lexicon:
        """Each word brings its nearest neighbours into its categories, if they are near at all."""
        known = {word for own in lexicon.values() for word in own}
        seeds = [place for place, word in enumerate(self.words) if word in known]

        def search() -> Arrays:
            nearest = np.full((len(seeds), neighbours), -1)
            for start in range(0, len(seeds), 500):
                cosines = self.table[seeds[start : start + 500]] @ self.table.T
                for row, own in enumerate(cosines, start):
                    near = np.flatnonzero(own >= _NEAR)
                    near = near[np.argsort(-own[near], kind="stable")][1 : 1 + neighbours]  # the first is itself
                    nearest[row, : len(near)] = near
            return {"nearest": nearest}

        nearest = cache.once(cache.digest(self.table, seeds, neighbours, _NEAR), search)["nearest"]
        near = {
            self.words[seed]: [self.words[at] for at in row if at >= 0]
            for seed, row in zip(seeds, nearest, strict=True)
        }
        return {name: sorted({*own, *(n for word in own for n in near.get(word, ()))}) for name, own in lexicon.items()}


def _unit(table: Floats) -> Floats:
    return np.asarray(table / np.linalg.norm(table, axis=1, keepdims=True).clip(1e-9))


def _from_word2vec(path: Path) -> tuple[list[str], Floats]:
    from gensim.models import KeyedVectors

    binary = ".bin" in map(str.lower, path.suffixes)
    try:
        loaded = KeyedVectors.load_word2vec_format(path, binary=binary, limit=10 * _MOST, unicode_errors="replace")
    except (ValueError, EOFError) as error:
        raise InklingError(f"{path} is not in word2vec's {'binary' if binary else 'text'} format: {error}") from None
    return [str(word) for word in loaded.index_to_key], loaded.vectors


def _from_model(source: str, revision: str | None) -> tuple[list[str], Floats]:
    """Only the tokens that are whole words."""
    from ..engines.backbone import Checkpoint, fetch

    checkpoint = Checkpoint.load(fetch(source, revision), layers=1, any_encoder=True)
    tokenizer, table = checkpoint.tokenizer(), checkpoint.model.get_input_embeddings().weight.numpy()
    pieces = tokenizer.decode_batch([[token] for token in range(min(tokenizer.get_vocab_size(), len(table)))])
    again = tokenizer.encode_batch([f" {piece.strip()}" for piece in pieces], add_special_tokens=False)
    words = [
        piece.strip() if own.ids == [at] else "" for at, (piece, own) in enumerate(zip(pieces, again, strict=True))
    ]
    return words, table
