"""One author's texts on their way to a result."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise

import numpy as np

from . import demographics, text
from .bundle import Bundle
from .calibration import Situation
from .ensemble import Ensemble
from .head import evidence
from .notes import notes_on
from .prompt import build_prompt
from .results import Explanation, MemberLogits, Result, TraitParts, TraitScore
from .traits import Floats, to_scores
from .validation import Entry
from .wording import summary


class Reading:
    """Takes a passage at a time, so that a caller can do other work in between.

    With `contrast`, each window is read a second time without the demographics, which gives their effect.
    """

    def __init__(self, bundle: Bundle, ensemble: Ensemble, entries: Sequence[Entry], contrast: bool) -> None:
        self._bundle, self._manifest, self._ensemble, self._contrast = bundle, bundle.manifest, ensemble, contrast
        self._demographics = demographics.merge([entry.demographics for entry in entries])
        self._prompt = build_prompt(self._demographics, self._manifest.prompt)
        self._prompts = [self._prompt, ""] if contrast and self._prompt else [self._prompt]

        by_text = [ensemble.windower.cut(entry.text) for entry in entries]
        self._texts = list(pairwise(accumulate(map(len, by_text), initial=0)))  # each text's range of windows
        self._windows = [window for windows in by_text for window in windows]
        self.passages = [ensemble.windower.passage(p, window) for window in self._windows for p in self._prompts]

        words = [word for entry in entries for word in text.words(entry.text)]
        self._words, self._fresh_words = len(words), text.count_fresh(words)
        self._familiarity = bundle.calibration.usage.familiarity(words)
        self._tokens = sum(len(window.ids) for window in self._windows)

        self._taken = 0
        self._tokens_read = 0
        self._by_sentence: list[Floats] = []  # for each window, [members, sentences, readings]
        self._totals: dict[str, Floats] = {}  # for each prompt, [members, readings]

    @property
    def done(self) -> bool:
        return self._taken == len(self.passages)

    @property
    def progress(self) -> float:
        return self._taken / len(self.passages)

    def step(self) -> None:
        self._take(next(self._ensemble.engine.read([self.passages[self._taken]])))

    def take_all(self, states: Iterator[dict[str, Floats]]) -> None:
        while not self.done:
            self._take(next(states))

    def _take(self, states: dict[str, Floats]) -> None:
        """What the engine made of the next passage."""
        place, turn = divmod(self._taken, len(self._prompts))
        window, prompt = self._windows[place], self._prompts[turn]
        readings = self._ensemble.readings(window, states)
        self._totals[prompt] = self._totals.get(prompt, 0) + readings.sum(axis=1)
        if prompt == self._prompt:
            self._by_sentence.append(readings)
            self._tokens_read += len(window.ids)
        self._taken += 1

    @property
    def _words_read(self) -> int:
        return max(round(self._fresh_words * self._tokens_read / self._tokens), 1)

    @property
    def _strength(self) -> float:
        return self._familiarity * evidence(self._words_read, self._manifest.half_words)

    def _logits(self, prompt: str, given: demographics.Demographics) -> Floats:
        """[members, traits]"""
        return self._ensemble.heads.logits(self._totals[prompt] / self._tokens_read, self._strength, given)

    def _resemblances(self) -> Floats:
        """[members, corpora]"""
        return self._ensemble.heads.resemblance(self._totals[self._prompt] / self._tokens_read)

    def mean_logits(self) -> Floats:
        return np.asarray(self._ensemble.weights @ self._logits(self._prompt, self._demographics))

    def scores(self) -> dict[str, TraitScore]:
        """For the windows read so far."""
        return self._described()[0]

    def _described(self) -> tuple[dict[str, TraitScore], bool]:
        """The scores, and whether the text is like the training texts: in its words, and in the scores it gets."""
        scores = to_scores(self.mean_logits(), self._manifest.traits)
        familiar = self._familiarity == 1 and self._bundle.calibration.has_seen(scores)
        corpus = int((self._ensemble.weights @ self._resemblances()).argmax())
        described = self._bundle.calibration.describe(
            scores,
            self._manifest.traits,
            Situation(corpus, bool(self._demographics), self._words_read),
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
        scores, familiar = self._described()
        members: list[MemberLogits] = [
            {"name": member.name, "kind": member.kind, "weight": member.weight, "logits": self._by_trait(own, 5)}
            for member, own in zip(self._manifest.members, self._logits(self._prompt, self._demographics), strict=True)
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
        without = to_scores(self._ensemble.weights @ self._logits("", {}), self._manifest.traits)
        return {trait: round(each["score"] - round(without[trait], 3), 3) for trait, each in scores.items()}

    def _explanations(self, spans: list[tuple[int, int]]) -> list[Explanation]:
        """One for each span of windows. A logit is a sum over tokens, so its parts need no second pass."""
        heads, weights = self._ensemble.heads, self._ensemble.weights
        baseline = self._by_trait(weights @ heads.bias, 6)
        prompt = self._by_trait(weights @ heads.from_numbers(self._demographics), 6)

        sums = np.concatenate(self._by_sentence, axis=1)
        tokens = np.array([b - a for w in self._windows for a, b in w.spans])[:, None]
        from_text = weights @ heads.from_text((sums / tokens).swapaxes(0, 1), self._resemblances())
        # [sentences, traits]
        parts = self._strength * tokens / self._tokens * from_text

        explanations: list[Explanation] = []
        first, total = 0, parts.sum(axis=0)
        for start, stop in spans:
            sentences = [sentence for window in self._windows[start:stop] for sentence in window.sentences]
            own, first = parts[first : first + len(sentences)], first + len(sentences)
            traits: dict[str, TraitParts] = {
                trait: {"baseline": baseline[trait], "prompt": prompt[trait], "sentences": column}
                for trait, column in zip(self._manifest.traits, own.T.round(6).tolist(), strict=True)
            }
            if len(spans) > 1:
                for trait, rest in self._by_trait(total - own.sum(axis=0), 6).items():
                    traits[trait]["other_texts"] = rest
            explanations.append({"sentences": sentences, "traits": traits})
        return explanations

    def _by_trait(self, values: Floats, digits: int) -> dict[str, float]:
        return dict(zip(self._manifest.traits, values.round(digits).tolist(), strict=True))
