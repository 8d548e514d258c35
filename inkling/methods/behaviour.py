"""The `behaviour` method fits a decision tree to an author's profile and habits of posting."""

import math
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from functools import cached_property
from typing import TYPE_CHECKING, Self

import numpy as np

from ..core.demographics import CATEGORIES
from ..core.errors import InputError
from ..core.text import words
from ..core.traits import Floats
from ..core.validation import Entry
from ..scoring.windows import Window
from ..training.findings import Finding
from . import fitted, lexicons, posts, profiles, style
from .feature_method import FeatureMethod
from .method import Arrays, Sample

if TYPE_CHECKING:
    from ..training.corpora import Author
    from ..training.recipe import Recipe

_TIME_COLUMNS = ("time", "timestamp", "created_at", "posted_at", "datetime", "date")
_EMPATH_TOPICS = {  # for each emotion
    "anger": ("anger", "rage", "hate", "irritability"),
    "joy": ("joy", "cheerfulness", "fun", "contentment"),
    "sadness": ("sadness", "disappointment", "suffering"),
    "fear": ("fear", "nervousness"),
    "surprise": ("surprise",),
}
_LIWC_NAMES = {"joy": "posemo", "sadness": "sad", "fear": "anx"}
_CUES = ("I, me, my", "We, us, our", "You, your", "He and she", "They, them", "Question marks", "Exclamation marks")


class Behaviour(FeatureMethod):
    version = 1  # it also covers `style`, `data/words.toml` and `core.text.words`
    per_author = True

    @classmethod
    def prepare(cls, recipe: "Recipe", authors: Sequence["Author"]) -> Self:
        rows = [row for author in authors for row in author.others]
        time_column = next((name for name in _TIME_COLUMNS if any(row.get(name) for row in rows)), "")
        times = []
        if time_column:
            parsed = [posts.parse_time(row.get(time_column, ""), recipe.time_format) for row in rows]
            times = [time for time in parsed if time]
        settings = {
            "time": time_column if times else "",
            "time_format": recipe.time_format,
            "end": max(times).isoformat() if times else "",
            "profile": profiles.find_profile([author.others for author in authors], recipe.profile, time_column),
            "fields": [field for field in recipe.fields if any(field in author.demographics for author in authors)],
            # The amount of writing is a feature only if authors differ in their number of posts.
            "volume": len({len(author.texts) for author in authors}) > 1,
            "emotions": _emotion_lexicon(recipe.lexicons),
        }
        return cls(settings, {})

    @property
    def columns(self) -> list[str]:
        if self.settings["volume"]:
            return ["author", *self._feature_columns]
        return self._feature_columns

    @property
    def _feature_columns(self) -> list[str]:
        if self.settings["time"]:
            return [self.settings["time"], *self.settings["profile"]]
        return list(self.settings["profile"])

    def check(self, entry: Entry) -> None:
        if absent := [name for name in self._feature_columns if name not in entry.other]:
            raise InputError("missing_column", f"This model also needs the columns: {', '.join(absent)}.")
        self._time(entry)  # raises if the time cannot be read
        profiles.check(entry.other, self.settings["profile"])

    def read(self, window: Window) -> Floats:
        """Return the counts of words, of emoticons and of each cue: [2 + cues]."""
        word_count, cues = style.count(window.text)
        return np.array([word_count, cues["Emoticons"].total(), *(cues[name].total() for name in _CUES)], np.float32)

    def features(self, samples: Sequence[Sample]) -> Floats:
        return np.array([list(self._named_features(sample).values()) for sample in samples], float)

    @cached_property
    def feature_names(self) -> list[str]:
        placeholder = Sample([Entry("", {})], [], np.ones((1, 2 + len(_CUES))))
        return list(self._named_features(placeholder))

    def findings(self, weights: Arrays, traits: Sequence[str]) -> list[Finding]:
        from .drawing import Tree  # scoring needs no matplotlib

        findings = super().findings(weights, traits)
        for index, model in enumerate(fitted.unpack(weights)):
            if "bands" in model:  # only a C4.5 tree has them
                tree = Tree(model, weights, self.feature_names)
                findings[index] = replace(findings[index], rules="\n".join(tree.rules()), drawing=tree.picture())
        return findings

    @cached_property
    def _emotion_matcher(self) -> style.Matcher:
        return style.Matcher(self.settings["emotions"])

    def _time(self, entry: Entry) -> datetime | None:
        if not self.settings["time"]:
            return None
        return posts.parse_time(entry.other.get(self.settings["time"], ""), self.settings["time_format"])

    def _emotion(self, entry: Entry) -> str:
        """Return the emotion with the most words in the post, or "". A tie goes to the first in the alphabet."""
        matches = self._emotion_matcher.find(words(entry.text))
        return max(sorted(matches), key=lambda name: matches[name].total(), default="")

    def _named_features(self, sample: Sample) -> dict[str, float]:
        """The order of the keys is the order of the features, on which a bundle's weights depend."""
        entries = sample.entries
        word_count, emoticon_count, *cue_counts = sample.window_features.sum(axis=0)
        timeline = [(self._time(entry), self._emotion(entry)) for entry in entries]

        features: dict[str, float] = {}
        if self.settings["volume"]:
            features |= {"posts": len(entries), "words": word_count}
        features["words a post"] = word_count / len(entries)
        features["emoticons a post"] = emoticon_count / len(entries)
        for name, count in zip(_CUES, cue_counts, strict=True):
            features[f"'{name}' in 100 words"] = 100 * count / max(word_count, 1)
        features |= posts.mood_features(timeline, self._emotion_matcher.names)
        if self.settings["time"]:
            features |= posts.timing_features(timeline, datetime.fromisoformat(self.settings["end"]))
        for field in self.settings["fields"]:
            features |= _demographic_features(field, entries[0].demographics.get(field, math.nan))

        profile = profiles.features([entry.other for entry in entries], self.settings["profile"])
        # A column may have the name of a feature above, such as "posts".
        return features | {f"{name} (column)" if name in features else name: value for name, value in profile.items()}


def _demographic_features(field: str, value: float) -> dict[str, float]:
    """Gender and race have no order, so they are one-hot encoded. A missing value stays NaN."""
    if field not in ("gender", "race"):
        return {field: value}
    return {
        f"{field} is {category.label}": math.nan if math.isnan(value) else value == code
        for code, category in CATEGORIES[field].items()
    }


def _emotion_lexicon(paths: list[str]) -> style.Lexicon:
    """Take each emotion's words from the user's lexicons, or else those of Empath's whose sentiment in VADER fits."""
    user_lexicon = lexicons.user_lexicon(paths)
    empath = lexicons.empath()
    sentiment = style.sentiment()
    fitting_words = {"joy": sentiment["Positive words"], "surprise": empath["surprise"]}  # surprise may be either
    lexicon = {}
    for emotion, topics in _EMPATH_TOPICS.items():
        user_words = user_lexicon.get(emotion) or user_lexicon.get(_LIWC_NAMES.get(emotion, emotion))
        topic_words = {word for topic in topics for word in empath[topic]}
        allowed_words = set(fitting_words.get(emotion, sentiment["Negative words"]))
        lexicon[emotion] = user_words or sorted(topic_words & allowed_words)
    return lexicon
