"""`cues`: word categories, style measures and discourse relations, after Baheti et al."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Self

import numpy as np
from textblob.en import lexicon as known_words
from textblob.en import parser

from ..core.text import words
from ..core.traits import Floats
from ..scoring.windows import Window
from . import lexicons, style
from .learned import Learned
from .method import Sample
from .vectors import Vectors

if TYPE_CHECKING:
    from ..training.corpora import Author
    from ..training.recipe import Recipe

# Penn Treebank tags, by their beginnings.
_CLASSES = {
    "nouns": ("NN",),
    "adjectives": ("JJ",),
    "verbs": ("VB", "MD"),
    "adverbs": ("RB",),
    "pronouns": ("PRP", "WP"),
    "past tense": ("VBD", "VBN"),
    "present tense": ("VBP", "VBZ", "VBG"),
    "numbers": ("CD",),
}
_FORMAL = ("nouns", "adjectives", "Prepositions", "Articles")
_INFORMAL = ("pronouns", "verbs", "adverbs", "Fillers and interjections")
_MARKS = {"commas": ",", "full stops": ".", "semicolons and colons": ";:", "brackets": "()", "dashes": "-\u2013\u2014"}
_SEGMENT = 50  # words; the type/token ratio of a whole text would mostly tell its length


class Cues(Learned):
    SOURCES = ("cues.py", *style.SOURCES)

    @classmethod
    def prepare(cls, recipe: "Recipe", authors: Sequence["Author"]) -> Self:
        return cls.of(recipe, Vectors.of(recipe) if recipe.neighbours else None)

    @classmethod
    def of(cls, recipe: "Recipe", vectors: Vectors | None) -> Self:
        own = {f"own {name}": entries for name, entries in lexicons.own_lexicons(recipe.lexicons).items()}
        lexicon = {f"topic {name}": entries for name, entries in lexicons.empath().items()} | own
        return cls({"lexicon": vectors.widen(lexicon, recipe.neighbours) if vectors else lexicon}, {})

    @cached_property
    def _matcher(self) -> style.Matcher:
        closed = style.listed("shown") | style.listed("others")
        stop_words = {f"'{word}'": [word] for own in closed.values() for word in own}
        return style.Matcher(style.listed("others") | self.settings["lexicon"] | stop_words)

    @cached_property
    def _relations(self) -> dict[str, re.Pattern[str]]:
        return {name: re.compile(rf"\b(?:{'|'.join(own)})\b") for name, own in style.listed("relations").items()}

    @cached_property
    def names(self) -> list[str]:
        return list(self.measure(Window("a", (0,))))

    def read(self, window: Window) -> Floats:
        return np.fromiter(self.measure(window).values(), np.float32)

    def features(self, samples: Sequence[Sample]) -> Floats:
        return np.sqrt([sample.mean for sample in samples])  # which evens out the variance of rates

    def measure(self, window: Window) -> dict[str, float]:
        """All but a few are rates in a hundred words. None is below zero."""
        text, all_words = window.text, words(window.text)
        size, cues = style.count(text)
        found, tags = self._matcher.find(all_words), Counter(tag for _, tag in parser.find_tags(_cased(all_words)))
        counts = {
            **{name: own.total() for name, own in cues.items()},
            **{name: found[name].total() if name in found else 0 for name in self._matcher.names},
            **{name: sum(n for tag, n in tags.items() if tag.startswith(own)) for name, own in _CLASSES.items()},
            **{f"relation of {name}": len(own.findall(text.lower())) for name, own in self._relations.items()},
            **{name: sum(map(text.count, marks)) for name, marks in _MARKS.items()},
            "sentences": len(window.first_tokens),
            "words in capitals": len(re.findall(r"\b[A-Z]{2,}\b", text)),
            "lower-case i": len(re.findall(r"\bi\b", text)),
            "unknown words": sum(
                w.isalpha() and w not in known_words and w.title() not in known_words for w in all_words
            ),
            "letters": sum(map(len, all_words)),
        }
        rates = {name: 100 * count / max(size, 1) for name, count in counts.items()}
        formality = (sum(rates[name] for name in _FORMAL) - sum(rates[name] for name in _INFORMAL) + 100) / 2
        segments = [all_words[start : start + _SEGMENT] for start in range(0, max(size - _SEGMENT, 0) + 1, _SEGMENT)]
        return rates | {
            "type/token ratio": float(np.mean([len(set(each)) / max(len(each), 1) for each in segments])),
            "formality (F)": max(formality, 0),
            "informality (I)": rates["unknown words"] + rates["Fillers and interjections"] + rates["Emoticons"],
        }


def _cased(all_words: list[str]) -> list[str]:
    return [word.capitalize() if word.partition("'")[0] == "i" else word for word in all_words]
