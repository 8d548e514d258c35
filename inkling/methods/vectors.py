"""Loads pretrained word vectors, from a hub model's embedding table or from a word2vec file."""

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

_MAX_WORDS = 30_000  # tables list their frequent words first
_MIN_COSINE = 0.7  # of a neighbour
_SEARCH_BATCH = 500  # words
_WORD = re.compile(r"[a-z]+(?:'[a-z]+)?")


@dataclass(frozen=True)
class Vectors:
    words: list[str]
    table: Floats  # [words, width], centred and of length one

    @classmethod
    def of(cls, recipe: "Recipe") -> "Vectors":
        """Load the recipe's `vectors`, or else those of its backbone. Only words in lower case are kept."""
        source = recipe.vectors or recipe.backbone
        revision = None if recipe.vectors else recipe.revision
        if Path(source).is_file():
            words, table = _from_word2vec(Path(source))
        elif Path(source).suffix.lower() in (".bin", ".gz", ".txt", ".vec"):
            raise InklingError(f"The word vectors {source} do not exist.")
        else:
            words, table = _from_model(source, revision)
        rows: dict[str, int] = {}
        for row, word in enumerate(words):
            if _WORD.fullmatch(word) and len(rows) < _MAX_WORDS:
                rows.setdefault(word, row)
        if len(rows) < 2:
            raise InklingError(f"{source} has no vectors for English words in lower case.")
        table = table[list(rows.values())].astype(np.float32)
        return cls(list(rows), _unit_length(table - table.mean(axis=0)))

    def reduced(self, width: int) -> Floats:
        """Project the vectors onto their first principal components (PCA): [words, width]."""
        _, components = np.linalg.eigh(self.table.T.astype(np.float64) @ self.table)  # in ascending order
        return _unit_length(self.table @ components[:, ::-1][:, :width].astype(np.float32))

    def widen(self, lexicon: Lexicon, neighbours: int) -> Lexicon:
        """Add to each category the nearest neighbours of its words, up to `neighbours` for each, if they are near."""
        lexicon_words = {word for entries in lexicon.values() for word in entries}
        seeds = [row for row, word in enumerate(self.words) if word in lexicon_words]
        key = cache.digest(self.table, seeds, neighbours, _MIN_COSINE)
        nearest = cache.load_or_compute(key, lambda: self._search(seeds, neighbours))["nearest"]
        neighbours_of = {
            self.words[seed]: [self.words[row] for row in rows if row >= 0]
            for seed, rows in zip(seeds, nearest, strict=True)
        }
        widened = {}
        for name, entries in lexicon.items():
            added = [neighbour for word in entries for neighbour in neighbours_of.get(word, ())]
            widened[name] = sorted({*entries, *added})
        return widened

    def _search(self, seeds: list[int], neighbours: int) -> Arrays:
        """Return the rows of each seed's nearest neighbours: [seeds, neighbours], padded with -1."""
        nearest = np.full((len(seeds), neighbours), -1)
        for start in range(0, len(seeds), _SEARCH_BATCH):
            batch_cosines = self.table[seeds[start : start + _SEARCH_BATCH]] @ self.table.T  # [batch, words]
            for index, cosines in enumerate(batch_cosines, start):
                near = np.flatnonzero(cosines >= _MIN_COSINE)
                near = near[np.argsort(-cosines[near], kind="stable")][1 : 1 + neighbours]  # the first is the seed
                nearest[index, : len(near)] = near
        return {"nearest": nearest}


def _unit_length(table: Floats) -> Floats:
    return np.asarray(table / np.linalg.norm(table, axis=1, keepdims=True).clip(1e-9))


def _from_word2vec(path: Path) -> tuple[list[str], Floats]:
    from gensim.models import KeyedVectors

    binary = ".bin" in map(str.lower, path.suffixes)
    try:
        loaded = KeyedVectors.load_word2vec_format(path, binary=binary, limit=10 * _MAX_WORDS, unicode_errors="replace")
    except (ValueError, EOFError) as error:
        raise InklingError(f"{path} is not in word2vec's {'binary' if binary else 'text'} format: {error}") from None
    return [str(word) for word in loaded.index_to_key], loaded.vectors


def _from_model(source: str, revision: str | None) -> tuple[list[str], Floats]:
    """Return each token's word, or "" if it is only part of one, and the embedding table [tokens, width]."""
    from ..engines.backbone import Checkpoint, fetch

    checkpoint = Checkpoint.load(fetch(source, revision), layers=1, any_encoder=True)
    tokenizer = checkpoint.tokenizer()
    table = checkpoint.model.get_input_embeddings().weight.numpy()
    token_ids = range(min(tokenizer.get_vocab_size(), len(table)))
    pieces = [piece.strip() for piece in tokenizer.decode_batch([[token_id] for token_id in token_ids])]
    # A token is a whole word if its text, after a space, is encoded as that token alone.
    encodings = tokenizer.encode_batch([f" {piece}" for piece in pieces], add_special_tokens=False)
    words = [
        piece if encoding.ids == [token_id] else ""
        for token_id, piece, encoding in zip(token_ids, pieces, encodings, strict=True)
    ]
    return words, table
