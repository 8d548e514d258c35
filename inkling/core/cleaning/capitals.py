"""Putting passages that were typed in capitals into sentence case. A few words in capitals are emphasis, and stay."""

import regex

_BETWEEN = r"[^\p{L}]++"
_IN_CAPITALS = r"\p{Lu}[\p{Lu}\p{M}']*+(?!\p{L})"
_CAPITALISED = r"\p{Lu}[\p{L}\p{M}']*+"
_PASSAGE = regex.compile(
    rf"(?<![\p{{L}}'])(?:{_IN_CAPITALS}(?:{_BETWEEN}{_IN_CAPITALS}){{5,}}+"
    rf"|{_CAPITALISED}(?:{_BETWEEN}{_CAPITALISED}){{15,}}+)"
)
_DAYS_AND_MONTHS = (
    "(?:mon|tues|wednes|thurs|fri|satur|sun)day|january|february|april|june|july|august"
    "|september|october|november|december"
)
_NEEDS_A_CAPITAL = regex.compile(rf"(?<=^'?|[.!?]'? '?)\p{{Ll}}|\bi\b|\b(?=(?:{_DAYS_AND_MONTHS})s?\b)\p{{Ll}}")
_CONTEXT = 4  # enough characters to tell whether a passage begins a sentence


def in_sentence_case(text: str) -> str:
    """`text` is normalised."""

    def recased(passage: regex.Match[str]) -> str:
        before = text[max(passage.start() - _CONTEXT, 0) : passage.start()]
        lower = before + passage[0].lower()
        return _NEEDS_A_CAPITAL.sub(lambda letter: letter[0].upper(), lower, pos=len(before))[len(before) :]

    return _PASSAGE.sub(recased, text)
