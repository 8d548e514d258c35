"""Counting the cues that need no model: word lists, sentiment, long words and punctuation."""

import re
import tomllib
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from functools import cache
from importlib.resources import files
from pathlib import Path

from ..core.text import words

SOURCES = ("style.py", "data/words.toml", "../scoring/text.py")
EMOTICON = re.compile(r"(?<!\S)(?:[:;=8][-o^']?[()\[\]DPpOo/|*]+|<3+|\^_*\^|-_+-|[xX]D+)(?!\w)|[\u2639\u263a\u2764\U0001f300-\U0001faff]")  # fmt: skip  # noqa: E501
_MARKS = {
    "Question marks": re.compile(r"\?+"),
    "Exclamation marks": re.compile(r"!+"),
    "Repeated punctuation": re.compile(r"[.!?]{2,}"),
    "Emoticons": EMOTICON,
}
_LONG = 7  # letters
_CLEAR_SENTIMENT = 1  # on VADER's scale from -4 to 4
_WORDS_WITHOUT_APOSTROPHE = {"id", "ill", "well", "were", "wed", "hell", "shell", "shed", "its", "lets"}

Lexicon = dict[str, list[str]]  # each category's words; one that ends in * is a beginning


class Matcher:
    def __init__(self, lexicon: Mapping[str, Iterable[str]]) -> None:
        self.names = list(lexicon)
        self._entries: dict[str, list[str]] = defaultdict(list)
        for name, entries in lexicon.items():
            for entry in dict.fromkeys(entries):
                self._entries[entry].append(name)
        self._longest = max((len(entry) for entry in self._entries if entry.endswith("*")), default=0)

    def categories(self, word: str) -> set[str]:
        forms = [word, *(f"{word[:end]}*" for end in range(1, min(len(word) + 1, self._longest)))]
        return {name for form in forms for name in self._entries.get(form, ())}

    def find(self, all_words: Iterable[str]) -> dict[str, Counter[str]]:
        """For each category that occurs, the words that count toward it."""
        found: dict[str, Counter[str]] = defaultdict(Counter)
        for word, count in Counter(all_words).items():
            for name in self.categories(word):
                found[name][word] = count
        return found


@cache
def listed(part: str) -> Lexicon:
    lists = tomllib.loads((Path(__file__).parent / "data" / "words.toml").read_text())[part]
    split = {name: own.split(", ") if part == "relations" else own.split() for name, own in lists.items()}
    return {
        name: own + [bare for word in own if (bare := word.replace("'", "")) not in {*own, *_WORDS_WITHOUT_APOSTROPHE}]
        for name, own in split.items()
    }


@cache
def sentiment() -> Lexicon:
    """From VADER (Hutto and Gilbert 2014). Its "like", "well" and "no" are seldom sentiment in running prose."""
    lines = (files("vaderSentiment") / "vader_lexicon.txt").read_text(encoding="utf-8").splitlines()
    valence = {word: float(value) for word, value, *_ in (line.split("\t") for line in lines) if word.isalpha()}
    valence = {word: value for word, value in valence.items() if word not in ("like", "well", "no", "pretty", "sure")}
    return {
        "Positive words": [word for word, value in valence.items() if value >= _CLEAR_SENTIMENT],
        "Negative words": [word for word, value in valence.items() if value <= -_CLEAR_SENTIMENT],
    }


@cache
def _matcher() -> Matcher:
    return Matcher(listed("shown") | sentiment())


def count(text: str) -> tuple[int, dict[str, Counter[str]]]:
    """A normalised text's number of words and, for every cue, what counts toward it."""
    all_words = words(text)
    found = _matcher().find(all_words)
    return len(all_words), {
        **{name: found[name] for name in _matcher().names},
        "Long words": Counter(word for word in all_words if len(word) >= _LONG and word.isalpha()),
        **{name: Counter(pattern.findall(text)) for name, pattern in _MARKS.items()},
    }
