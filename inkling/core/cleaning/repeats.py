"""Removing what a text has already said word for word: saying it again is no new evidence."""

import regex

from ..text import WORD

_PASSAGE_WORDS = 16  # people do repeat shorter phrases as they write
_SENTENCE_WORDS = 8
_SENTENCE_END = regex.compile(r"(?<=[.!?]'?) ")
_ROW_OF_EMOJI = regex.compile(r"((?:(?=\p{So})\X ?){3})(?:(?=\p{So})\X ?)++")


def without_repeats(text: str) -> str:
    """`text` is normalised."""
    text = _ROW_OF_EMOJI.sub(lambda row: f"{row[1]} ", text)
    return " ".join(_without_repeated_sentences(_without_repeated_passages(text)).split())


def _without_repeated_passages(text: str) -> str:
    found = list(WORD.finditer(text))
    words = [word[0].lower() for word in found]
    seen: set[tuple[str, ...]] = set()
    repeated: set[int] = set()
    for start in range(len(words) - _PASSAGE_WORDS + 1):
        passage = tuple(words[start : start + _PASSAGE_WORDS])
        if passage in seen:
            repeated.update(range(start, start + _PASSAGE_WORDS))
        seen.add(passage)
    if not repeated:
        return text
    # A word goes together with the marks that follow it.
    starts = [0, *(word.start() for word in found[1:]), len(text)]
    return "".join(text[starts[place] : starts[place + 1]] for place in range(len(words)) if place not in repeated)


def _without_repeated_sentences(text: str) -> str:
    seen: set[str] = set()
    kept = []
    for sentence in _SENTENCE_END.split(text):
        if sentence.lower() not in seen or sentence.count(" ") + 1 < _SENTENCE_WORDS:
            kept.append(sentence)
        seen.add(sentence.lower())
    return " ".join(kept)
