"""One author's texts on their way to a result."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from itertools import accumulate, pairwise

import numpy as np

from . import demographics, text
from .bundle import Bundle
from .calibration import Situation
from .head import evidence
from .notes import notes_on
from .prompt import build_prompt
from .results import Explanation, MemberLogits, Result, TraitScore
from .traits import Floats, to_scores
from .validation import Entry
from .windows import Windower
from .wording import summary


class Reading(ABC):
    """Takes a window at a time, so that a caller can do other work in between.

    With `contrast`, the result also has the effect of the demographics.
    """

    def __init__(self, bundle: Bundle, windower: Windower, entries: Sequence[Entry], contrast: bool) -> None:
        self._bundle, self._manifest, self._contrast = bundle, bundle.manifest, contrast
        self._demographics = demographics.merge([entry.demographics for entry in entries])
        self._prompt = build_prompt(self._demographics, self._manifest.prompt)
        self._weights = np.array([member.weight for member in self._manifest.members])
        self._weights /= self._weights.sum()

        by_text = [windower.cut(entry.text) for entry in entries]
        self._texts = list(pairwise(accumulate(map(len, by_text), initial=0)))  # each text's range of windows
        self._windows = [window for windows in by_text for window in windows]

        words = [word for entry in entries for word in text.words(entry.text)]
        self._words, self._fresh_words = len(words), text.count_fresh(words)
        # A model of authors goes by their habits, which unusual words do not upset.
        self._familiarity = 1 if self._manifest.per_author else bundle.calibration.usage.familiarity(words)
        self._tokens, self._tokens_read = sum(len(window.ids) for window in self._windows), 0

    @property
    @abstractmethod
    def progress(self) -> float: ...

    @abstractmethod
    def step(self) -> None: ...

    @abstractmethod
    def _logits(self, given: demographics.Demographics) -> Floats:
        """[members, traits], with the author's demographics or with none."""

    def _corpus(self) -> int:
        """The one that the text resembles."""
        return 0

    def _explanations(self, spans: list[tuple[int, int]]) -> Sequence[Explanation | None]:
        """One for each span of windows."""
        return [None] * len(spans)

    @property
    def done(self) -> bool:
        return self.progress == 1

    @property
    def _words_read(self) -> int:
        return max(round(self._fresh_words * self._tokens_read / self._tokens), 1)

    @property
    def _strength(self) -> float:
        return self._familiarity * evidence(self._words_read, self._manifest.half_words)

    def mean_logits(self) -> Floats:
        return np.asarray(self._weights @ self._logits(self._demographics))

    def scores(self) -> dict[str, TraitScore]:
        """For the windows read so far."""
        return self._described(self.mean_logits())[0]

    def _described(self, logits: Floats) -> tuple[dict[str, TraitScore], bool]:
        """The scores, and whether the text is like the training texts: in its words, and in the scores it gets."""
        scores = to_scores(logits, self._manifest.traits)
        familiar = self._familiarity == 1 and self._bundle.calibration.has_seen(scores)
        described = self._bundle.calibration.describe(
            scores,
            self._manifest.traits,
            Situation(self._corpus(), bool(self._demographics), self._words_read),
            familiar=familiar,
            every_field=set(self._demographics) == set(self._manifest.fields),
        )
        return described, familiar

    def result(self) -> Result:
        """With every text's sentences in its explanation."""
        explanation = self._explanations([(0, len(self._windows))])[0] if self._manifest.explains else None
        return {**self._unexplained(), "explanation": explanation}

    def results(self, explain: bool = True) -> list[Result]:
        """One for each text. They differ only in their explanations."""
        result = self._unexplained()
        if not (explain and self._manifest.explains):
            return [result] * len(self._texts)
        return [{**result, "explanation": each} for each in self._explanations(self._texts)]

    def _unexplained(self) -> Result:
        logits = self._logits(self._demographics)
        scores, familiar = self._described(self._weights @ logits)
        members: list[MemberLogits] = [
            {"name": member.name, "kind": member.kind, "weight": member.weight, "logits": self._by_trait(own, 5)}
            for member, own in zip(self._manifest.members, logits, strict=True)
        ]
        return {
            "model": self._bundle.version,
            "words": self._words,
            "prompt": self._prompt,
            "summary": summary(scores, bool(self._demographics)),
            "scores": scores,
            "members": members,
            "notes": notes_on(self._words, self._fresh_words, familiar, scores),
            "explanation": None,
            "demographic_effect": self._effect(scores) if self._contrast else None,
        }

    def _effect(self, scores: dict[str, TraitScore]) -> dict[str, float]:
        without = to_scores(self._weights @ self._logits({}), self._manifest.traits)
        return {trait: round(each["score"] - round(without[trait], 3), 3) for trait, each in scores.items()}

    def _by_trait(self, values: Floats, digits: int) -> dict[str, float]:
        return dict(zip(self._manifest.traits, values.round(digits).tolist(), strict=True))
