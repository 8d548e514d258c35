"""What fine-tuning reads of an author in one pass: some windows, and what is known of spans of their tokens."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from random import Random
from typing import NamedTuple

from ..core.demographics import Demographics
from ..core.traits import Floats
from ..scoring.prompt import Wording, build_prompt
from ..scoring.windows import Passage, Window, Windower
from .augmentation import insert_punctuation
from .corpora import Author
from .ratings import Level, Rating


class Span(NamedTuple):
    """A rating of an example's tokens `start` to `stop`."""

    level: Level
    start: int
    stop: int
    words: int
    values: Floats  # [traits]


@dataclass(frozen=True, eq=False)
class Example:
    author: Author
    demographics: Demographics  # those in its prompt
    passages: list[Passage]
    spans: list[Span]
    words: int

    @property
    def tokens(self) -> int:
        """Without the prompt's."""
        return sum(len(passage.ids) - passage.start - 1 for passage in self.passages)


class Examples:
    """Makes examples of authors."""

    def __init__(self, windower: Windower, wording: Wording, ratings: dict[Author, list[Rating]]) -> None:
        self._windower, self._wording, self._ratings = windower, wording, ratings

    def whole(self, author: Author, demographics: Demographics) -> Example:
        """All of the author's texts, in the windows that scoring would read."""
        return self._example(author, demographics, [self._windows(text) for text in author.texts])

    def augmented(
        self, author: Author, demographics: Demographics, punctuation: float, most_windows: int, random: Random
    ) -> Example:
        """With marks inserted, and of each text at most `most_windows` windows in a row."""
        by_text = []
        for text in author.texts:
            windows = self._windows(insert_punctuation(text, punctuation, random))
            first = random.randint(0, max(len(windows) - most_windows, 0))
            by_text.append(windows[first : first + most_windows])
        return self._example(author, demographics, by_text)

    def _windows(self, text: str) -> list[tuple[Window, list[int]]]:
        """Each window, with the number of the word to which each of its tokens belongs."""
        word_ends = list(accumulate(len(word) + 1 for word in text.split()))
        offsets = self._windower.tokenizer.encode(text, add_special_tokens=False).offsets
        words = [bisect_left(word_ends, end) for _, end in offsets]
        windows = self._windower.cut(text)
        starts = accumulate((len(window.ids) for window in windows), initial=0)
        return [
            (window, words[start : start + len(window.ids)]) for window, start in zip(windows, starts, strict=False)
        ]

    def _example(
        self, author: Author, demographics: Demographics, by_text: Sequence[Sequence[tuple[Window, list[int]]]]
    ) -> Example:
        prompt = build_prompt(demographics, self._wording)
        passages = [self._windower.passage(prompt, window) for windows in by_text for window, _ in windows]
        firsts = accumulate((len(text.split()) for text in author.texts), initial=0)
        word_of_token = [
            first + word
            for first, windows in zip(firsts, by_text, strict=False)
            for _, words in windows
            for word in words
        ]

        spans = []
        for rating in self._ratings.get(author, []):
            start, stop = bisect_left(word_of_token, rating.start), bisect_left(word_of_token, rating.stop)
            words = len(set(word_of_token[start:stop]))
            # An author's rating holds for any of their words, but a passage's only for most of that passage.
            if rating.level == "author" or words > (rating.stop - rating.start) / 2:
                spans.append(Span(rating.level, start, stop, words, rating.values))
        return Example(author, demographics, passages, spans, len(set(word_of_token)))
