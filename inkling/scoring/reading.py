"""One author's texts on their way to a result."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from itertools import accumulate, pairwise

import numpy as np

from ..core import demographics, text
from ..core.cleaning import REPEATS
from ..core.notes import notes_on
from ..core.results import Explanation, MemberLogits, Result, TraitScore
from ..core.traits import Floats, to_scores
from ..core.validation import Entry
from ..core.wording import summary
from .bundle import Bundle
from .calibration import Situation
from .head import evidence
from .prompt import build_prompt
from .windows import Windower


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

        texts = [entry.text for entry in entries]
        self._left_out = list(dict.fromkeys(name for entry in entries for name in entry.left_out))
        if len(set(texts)) < len(texts) and not self._manifest.per_author:
            texts = _each_once(texts)
            self._left_out.append(REPEATS)
        by_text = [windower.cut(written) for written in texts]
        self._texts = list(pairwise(accumulate(map(len, by_text), initial=0)))  # each text's range of windows
        self._windows = [window for windows in by_text for window in windows]

        words = [word for written in texts for word in text.words(written)]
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
        """The one that the text alone resembles."""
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

    def _bare_scores(self, given: demographics.Demographics) -> dict[str, float]:
        return to_scores(self._weights @ self._logits(given), self._manifest.traits)

    def scores(self) -> dict[str, TraitScore]:
        """For the windows read so far."""
        scores = self._bare_scores(self._demographics)
        return self._bundle.describer.describe(
            scores,
            self._bare_scores({}) if self._demographics else scores,
            Situation(self._corpus(), bool(self._demographics), self._words_read),
            familiar=self._familiarity == 1,
            every_field=set(self._demographics) == set(self._manifest.fields),
        )

    def result(self) -> Result:
        """With every text's sentences in its explanation."""
        explanation = self._explanations([(0, len(self._windows))])[0] if self._manifest.explains else None
        return {**self._unexplained(), "explanation": explanation}

    def results(self, explain: bool = True) -> list[Result]:
        """One for each text. They differ only in their explanations."""
        result = self._unexplained()
        if not (explain and self._manifest.explains):
            return [result] * len(self._texts)
        return [{**result, "explanation": explanation} for explanation in self._explanations(self._texts)]

    def _unexplained(self) -> Result:
        logits, scores = self._logits(self._demographics), self.scores()
        members: list[MemberLogits] = [
            {"name": member.name, "kind": member.kind, "weight": member.weight, "logits": self._by_trait(row, 5)}
            for member, row in zip(self._manifest.members, logits, strict=True)
        ]
        return {
            "model": self._bundle.version,
            "words": self._words,
            "prompt": self._prompt,
            "summary": summary(scores),
            "scores": scores,
            "members": members,
            "notes": notes_on(self._words, self._left_out, self._familiarity == 1, scores),
            "explanation": None,
            "demographic_effect": self._effect(scores) if self._contrast else None,
        }

    def _effect(self, scores: dict[str, TraitScore]) -> dict[str, float]:
        without = self._bare_scores({})
        return {trait: round(score["score"] - round(without[trait], 3), 3) for trait, score in scores.items()}

    def _by_trait(self, values: Floats, digits: int) -> dict[str, float]:
        return dict(zip(self._manifest.traits, values.round(digits).tolist(), strict=True))


def _each_once(texts: Sequence[str]) -> list[str]:
    """With nothing in the place of a text that came before."""
    firsts = {written: place for place, written in reversed(list(enumerate(texts)))}
    return [written if firsts[written] == place else "" for place, written in enumerate(texts)]
