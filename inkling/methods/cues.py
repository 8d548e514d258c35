"""The `cues` method learns from word categories, style measures and discourse relations, after Baheti et al."""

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
from .feature_method import FeatureMethod
from .method import Sample
from .vectors import Vectors

if TYPE_CHECKING:
    from ..training.corpora import Author
    from ..training.recipe import Recipe

# Each part of speech, with the prefixes of its Penn Treebank tags.
_PARTS_OF_SPEECH = {
    "nouns": ("NN",),
    "adjectives": ("JJ",),
    "verbs": ("VB", "MD"),
    "adverbs": ("RB",),
    "pronouns": ("PRP", "WP"),
    "past tense": ("VBD", "VBN"),
    "present tense": ("VBP", "VBZ", "VBG"),
    "numbers": ("CD",),
}
# The two sides of Heylighen and Dewaele's formality score, F.
_FORMAL = ("nouns", "adjectives", "Prepositions", "Articles")
_INFORMAL = ("pronouns", "verbs", "adverbs", "Fillers and interjections")
_MARKS = {"commas": ",", "full stops": ".", "semicolons and colons": ";:", "brackets": "()", "dashes": "-\u2013\u2014"}
_SEGMENT_WORDS = 50


class Cues(FeatureMethod):
    version = 1  # it also covers `style`, `data/words.toml` and `core.text.words`

    @classmethod
    def prepare(cls, recipe: "Recipe", authors: Sequence["Author"]) -> Self:
        return cls.of(recipe, Vectors.of(recipe) if recipe.neighbours else None)

    @classmethod
    def of(cls, recipe: "Recipe", vectors: Vectors | None) -> Self:
        """Combine Empath's categories with the user's. With `vectors`, each word's neighbours join its categories."""
        user_lexicon = lexicons.user_lexicon(recipe.lexicons)
        lexicon = {f"topic {name}": entries for name, entries in lexicons.empath().items()}
        lexicon |= {f"own {name}": entries for name, entries in user_lexicon.items()}
        if vectors:
            lexicon = vectors.widen(lexicon, recipe.neighbours)
        return cls({"lexicon": lexicon}, {})

    @cached_property
    def _matcher(self) -> style.Matcher:
        closed_classes = style.word_lists("shown") | style.word_lists("others")
        # Each function word is also a category by itself.
        function_words = {f"'{word}'": [word] for entries in closed_classes.values() for word in entries}
        return style.Matcher(style.word_lists("others") | self.settings["lexicon"] | function_words)

    @cached_property
    def _relations(self) -> dict[str, re.Pattern[str]]:
        return {
            name: re.compile(rf"\b(?:{'|'.join(connectives)})\b")
            for name, connectives in style.word_lists("relations").items()
        }

    @cached_property
    def feature_names(self) -> list[str]:
        return list(self.measure(Window("a", (0,))))

    def read(self, window: Window) -> Floats:
        return np.fromiter(self.measure(window).values(), np.float32)

    def features(self, samples: Sequence[Sample]) -> Floats:
        return np.sqrt([sample.mean_features for sample in samples])  # the root stabilises the variance of rates

    def measure(self, window: Window) -> dict[str, float]:
        """Return every cue by its name. All but a few are rates in a hundred words, and none is below zero."""
        text = window.text
        all_words = words(text)
        word_count, style_cues = style.count(text)
        matches = self._matcher.find(all_words)
        tags = Counter(tag for _, tag in parser.find_tags(_capitalise_i(all_words)))
        counts = {
            **{name: occurrences.total() for name, occurrences in style_cues.items()},
            **{name: matches[name].total() if name in matches else 0 for name in self._matcher.names},
            **{name: _count_tags(tags, prefixes) for name, prefixes in _PARTS_OF_SPEECH.items()},
            **{f"relation of {name}": len(pattern.findall(text.lower())) for name, pattern in self._relations.items()},
            **{name: sum(text.count(mark) for mark in marks) for name, marks in _MARKS.items()},
            "sentences": len(window.first_tokens),
            "words in capitals": len(re.findall(r"\b[A-Z]{2,}\b", text)),
            "lower-case i": len(re.findall(r"\bi\b", text)),
            "unknown words": sum(_is_unknown(word) for word in all_words),
            "letters": sum(len(word) for word in all_words),
        }
        rates = {name: 100 * count / max(word_count, 1) for name, count in counts.items()}
        formality = (sum(rates[name] for name in _FORMAL) - sum(rates[name] for name in _INFORMAL) + 100) / 2
        return rates | {
            "type/token ratio": _type_token_ratio(all_words),
            "formality (F)": max(formality, 0),
            "informality (I)": rates["unknown words"] + rates["Fillers and interjections"] + rates["Emoticons"],
        }


def _capitalise_i(all_words: list[str]) -> list[str]:
    """The words come in lower case, but the tagger knows the pronoun as "I"."""
    return [word.capitalize() if word.partition("'")[0] == "i" else word for word in all_words]


def _count_tags(tags: Counter[str], prefixes: tuple[str, ...]) -> int:
    return sum(count for tag, count in tags.items() if tag.startswith(prefixes))


def _is_unknown(word: str) -> bool:
    return word.isalpha() and word not in known_words and word.title() not in known_words


def _type_token_ratio(all_words: list[str]) -> float:
    """Return the mean segmental type/token ratio (MSTTR). The ratio of a whole text would mostly tell its length."""
    last_start = max(len(all_words) - _SEGMENT_WORDS, 0)
    segments = [all_words[start : start + _SEGMENT_WORDS] for start in range(0, last_start + 1, _SEGMENT_WORDS)]
    return float(np.mean([len(set(segment)) / max(len(segment), 1) for segment in segments]))
