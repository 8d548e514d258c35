"""Counts the cues that need no model: word lists, sentiment, long words and punctuation.

The counts are cached, so a change to them or to `data/words.toml` needs a new `version` of `Cues` and of `Behaviour`.
"""

import re
import tomllib
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from functools import cache
from importlib.resources import files
from pathlib import Path

from ..core.text import words

EMOTICON = re.compile(r"(?<!\S)(?:[:;=8][-o^']?[()\[\]DPpOo/|*]+|<3+|\^_*\^|-_+-|[xX]D+)(?!\w)|[\u2639\u263a\u2764\U0001f300-\U0001faff]")  # fmt: skip  # noqa: E501
_MARKS = {
    "Question marks": re.compile(r"\?+"),
    "Exclamation marks": re.compile(r"!+"),
    "Repeated punctuation": re.compile(r"[.!?]{2,}"),
    "Emoticons": EMOTICON,
}
_LONG_WORD_LETTERS = 7
_MIN_VALENCE = 1  # on VADER's scale from -4 to 4
_SELDOM_SENTIMENT = ("like", "well", "no", "pretty", "sure")  # in running prose, though VADER lists them
# These are words in their own right, so they are not taken for contractions that lack their apostrophe.
_NOT_CONTRACTIONS = {"id", "ill", "well", "were", "wed", "hell", "shell", "shed", "its", "lets"}

Lexicon = dict[str, list[str]]  # each category's entries; one that ends in * is a prefix, as in LIWC


class Matcher:
    """Looks words up in a lexicon."""

    def __init__(self, lexicon: Mapping[str, Iterable[str]]) -> None:
        self.names = list(lexicon)
        self._categories_by_entry: dict[str, list[str]] = defaultdict(list)
        for name, entries in lexicon.items():
            for entry in dict.fromkeys(entries):
                self._categories_by_entry[entry].append(name)
        prefix_lengths = [len(entry) - 1 for entry in self._categories_by_entry if entry.endswith("*")]
        self._longest_prefix = max(prefix_lengths, default=0)

    def categories(self, word: str) -> set[str]:
        prefixes = [f"{word[:length]}*" for length in range(1, min(len(word), self._longest_prefix) + 1)]
        return {name for entry in (word, *prefixes) for name in self._categories_by_entry.get(entry, ())}

    def find(self, all_words: Iterable[str]) -> dict[str, Counter[str]]:
        """Count the words of each category. A category that does not occur gives an empty counter when asked for."""
        matches: dict[str, Counter[str]] = defaultdict(Counter)
        for word, count in Counter(all_words).items():
            for name in self.categories(word):
                matches[name][word] = count
        return matches


@cache
def word_lists(section: str) -> Lexicon:
    """Read a section of `data/words.toml`. Each contraction is also listed without its apostrophe."""
    sections = tomllib.loads((Path(__file__).parent / "data" / "words.toml").read_text())
    lexicon = {}
    for name, line in sections[section].items():
        entries = line.split(", ") if section == "relations" else line.split()  # a connective may be several words
        bare_forms = [entry.replace("'", "") for entry in entries]
        lexicon[name] = entries + [form for form in bare_forms if form not in entries and form not in _NOT_CONTRACTIONS]
    return lexicon


@cache
def sentiment() -> Lexicon:
    """Return the clearly positive and the clearly negative words of VADER (Hutto and Gilbert 2014)."""
    lines = (files("vaderSentiment") / "vader_lexicon.txt").read_text(encoding="utf-8").splitlines()
    valences = {}
    for line in lines:
        word, valence, *_ = line.split("\t")
        if word.isalpha() and word not in _SELDOM_SENTIMENT:
            valences[word] = float(valence)
    return {
        "Positive words": [word for word, valence in valences.items() if valence >= _MIN_VALENCE],
        "Negative words": [word for word, valence in valences.items() if valence <= -_MIN_VALENCE],
    }


@cache
def _matcher() -> Matcher:
    return Matcher(word_lists("shown") | sentiment())


def count(text: str) -> tuple[int, dict[str, Counter[str]]]:
    """Return a normalised text's number of words and, for every cue, the words or marks that count toward it."""
    all_words = words(text)
    matches = _matcher().find(all_words)
    return len(all_words), {
        **{name: matches[name] for name in _matcher().names},
        "Long words": Counter(word for word in all_words if len(word) >= _LONG_WORD_LETTERS and word.isalpha()),
        **{name: Counter(pattern.findall(text)) for name, pattern in _MARKS.items()},
    }
