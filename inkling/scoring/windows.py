"""Cutting a text into sentences, and into windows that the encoder can read."""

from bisect import bisect_left, bisect_right
from dataclasses import dataclass
from itertools import pairwise

from sentencex import get_sentence_boundaries
from tokenizers import Tokenizer


@dataclass(frozen=True)
class Window:
    text: str
    ids: tuple[int, ...]
    # Where each sentence begins. One that is longer than a window counts as several.
    first_tokens: tuple[int, ...] = (0,)
    first_characters: tuple[int, ...] = (0,)

    @property
    def spans(self) -> list[tuple[int, int]]:
        """Each sentence's range of tokens."""
        return list(pairwise([*self.first_tokens, len(self.ids)]))

    @property
    def sentences(self) -> list[str]:
        return [self.text[start:stop].strip() for start, stop in pairwise([*self.first_characters, len(self.text)])]


@dataclass(frozen=True)
class Passage:
    """What the encoder is given: [CLS], the prompt, a window, [SEP]."""

    ids: tuple[int, ...]
    start: int  # where the window begins


class Windower:
    def __init__(self, tokenizer: Tokenizer, size: int) -> None:
        self.tokenizer = tokenizer
        self.size = size
        self.first, self.last = tokenizer.encode("").ids

    def whole(self, text: str) -> Window:
        return Window(text, tuple(self.tokenizer.encode(text, add_special_tokens=False).ids))

    def cut(self, text: str) -> list[Window]:
        """Windows that hold every token once, each ending with a sentence or, failing that, a word."""
        encoding = self.tokenizer.encode(text, add_special_tokens=False)
        ids, offsets = encoding.ids, encoding.offsets
        if not ids:
            return []
        token_ends = [end for _, end in offsets]
        sentences = sorted({bisect_right(token_ends, s["start_index"]) for s in get_sentence_boundaries("en", text)})
        word_starts = [i + 1 for i, (a, b) in enumerate(pairwise(encoding.word_ids)) if a != b]
        cuts = [0]
        while (limit := cuts[-1] + self.size) < len(ids):
            cuts.append(_last(sentences, cuts[-1], limit) or _last(word_starts, cuts[-1], limit) or limit)

        def window(start: int, stop: int) -> Window:
            written = text[offsets[start][0] : token_ends[stop - 1]].lstrip()
            origin = token_ends[stop - 1] - len(written)
            later = sentences[bisect_right(sentences, start) : bisect_left(sentences, stop)]
            tokens, characters = (at - start for at in later), (max(offsets[at][0] - origin, 0) for at in later)
            return Window(written.rstrip(), tuple(ids[start:stop]), (0, *tokens), (0, *characters))

        return [window(start, stop) for start, stop in pairwise([*cuts, len(ids)])]

    def passage(self, prompt: str, window: Window) -> Passage:
        opening = (self.first, *self.whole(prompt).ids) if prompt else (self.first,)
        return Passage((*opening, *window.ids, self.last), len(opening))


def _last(places: list[int], after: int, limit: int) -> int | None:
    index = bisect_right(places, limit) - 1
    return places[index] if index >= 0 and places[index] > after else None
