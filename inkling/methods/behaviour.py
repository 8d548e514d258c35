"""`behaviour`: a decision tree on an author's profile and habits of posting."""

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
from .learned import Learned
from .method import Arrays, Sample

if TYPE_CHECKING:
    from ..training.corpora import Author
    from ..training.recipe import Recipe

_TIMES = ("time", "timestamp", "created_at", "posted_at", "datetime", "date")
_EMOTIONS = {
    "anger": ("anger", "rage", "hate", "irritability"),
    "joy": ("joy", "cheerfulness", "fun", "contentment"),
    "sadness": ("sadness", "disappointment", "suffering"),
    "fear": ("fear", "nervousness"),
    "surprise": ("surprise",),
}
_CUES = ("I, me, my", "We, us, our", "You, your", "He and she", "They, them", "Question marks", "Exclamation marks")


class Behaviour(Learned):
    SOURCES = ("behaviour.py", *style.SOURCES)
    per_author = True

    @classmethod
    def prepare(cls, recipe: "Recipe", authors: Sequence["Author"]) -> Self:
        rows = [row for author in authors for row in author.others]
        column = next((name for name in _TIMES if any(row.get(name) for row in rows)), "")
        times = [time for row in rows if column and (time := posts.time_of(row.get(column, ""), recipe.time_format))]
        settings = {
            "time": column if times else "",
            "time_format": recipe.time_format,
            "end": max(times).isoformat() if times else "",
            "profile": profiles.find_profile([author.others for author in authors], recipe.profile, column),
            "fields": [field for field in recipe.fields if any(field in author.demographics for author in authors)],
            "volume": len({len(author.texts) for author in authors}) > 1,
            "emotions": _emotions(recipe.lexicons),
        }
        return cls(settings, {})

    @property
    def columns(self) -> list[str]:
        return [*["author"] * self.settings["volume"], *self._own_columns]

    @property
    def _own_columns(self) -> list[str]:
        return [*filter(None, [self.settings["time"]]), *self.settings["profile"]]

    def check(self, entry: Entry) -> None:
        if absent := [name for name in self._own_columns if name not in entry.other]:
            raise InputError("missing_column", f"This model also needs the columns: {', '.join(absent)}.")
        self._time(entry)
        profiles.check(entry.other, self.settings["profile"])

    def read(self, window: Window) -> Floats:
        size, cues = style.count(window.text)
        return np.array([size, cues["Emoticons"].total(), *(cues[name].total() for name in _CUES)], np.float32)

    def features(self, samples: Sequence[Sample]) -> Floats:
        return np.array([list(self._measure(sample).values()) for sample in samples], float)

    @cached_property
    def names(self) -> list[str]:
        return list(self._measure(Sample([Entry("", {})], [], np.ones((1, 2 + len(_CUES))))))

    def findings(self, weights: Arrays, traits: Sequence[str]) -> list[Finding]:
        from .drawing import Tree

        found = super().findings(weights, traits)
        for place, own in enumerate(fitted.parted(weights)):
            if "bands" in own:
                tree = Tree(own, weights, self.names)
                found[place] = replace(found[place], rules="\n".join(tree.rules()), drawing=tree.picture())
        return found

    @cached_property
    def _matcher(self) -> style.Matcher:
        return style.Matcher(self.settings["emotions"])

    def _time(self, entry: Entry) -> datetime | None:
        return posts.time_of(entry.other.get(self.settings["time"] or "\n", ""), self.settings["time_format"])

    def _emotion(self, entry: Entry) -> str:
        found = self._matcher.find(words(entry.text))
        return max(sorted(found), key=lambda name: found[name].total(), default="")

    def _measure(self, sample: Sample) -> dict[str, float]:
        entries, (size, emoticons, *counts) = sample.entries, sample.read.sum(axis=0)
        own = [(self._time(entry), self._emotion(entry)) for entry in entries]
        found = {"posts": len(entries), "words": size} if self.settings["volume"] else {}
        found |= {"words a post": size / len(entries), "emoticons a post": emoticons / len(entries)}
        found |= {f"'{name}' in 100 words": 100 * n / max(size, 1) for name, n in zip(_CUES, counts, strict=True)}
        found |= posts.moods(own, self._matcher.names)
        found |= posts.timing(own, datetime.fromisoformat(self.settings["end"])) if self.settings["time"] else {}
        for field in self.settings["fields"]:
            value = entries[0].demographics.get(field, math.nan)
            if field in ("gender", "race"):
                is_known = not math.isnan(value)
                found |= {
                    f"{field} is {c.label}": value == n if is_known else value for n, c in CATEGORIES[field].items()
                }
            else:
                found[field] = value
        profile = profiles.numbers([entry.other for entry in entries], self.settings["profile"])
        return found | {f"{name} (column)" if name in found else name: value for name, value in profile.items()}


def _emotions(paths: list[str]) -> style.Lexicon:
    """A user's own words for these emotions, or else those of Empath's that VADER also takes for emotional."""
    own = lexicons.own_lexicons(paths)
    topics, sentiment = lexicons.empath(), style.sentiment()
    signs = {"joy": sentiment["Positive words"], "surprise": topics["surprise"]}
    return {
        name: own.get(name)
        or own.get({"joy": "posemo", "sadness": "sad", "fear": "anx"}.get(name, name))
        or sorted({word for part in parts for word in topics[part]} & {*signs.get(name, sentiment["Negative words"])})
        for name, parts in _EMOTIONS.items()
    }
