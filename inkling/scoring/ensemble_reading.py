"""The ensemble's reading, in which every logit is a sum over tokens."""

from collections.abc import Iterator, Sequence

import numpy as np

from ..core import demographics
from ..core.results import Explanation, TraitParts
from ..core.traits import Floats
from ..core.validation import Entry
from .bundle import Bundle
from .ensemble import Ensemble
from .head import kind_of
from .reading import Reading


class EnsembleReading(Reading):
    """With a prompt, each window is read a second time without it, since the lean comes from the text alone."""

    def __init__(self, bundle: Bundle, ensemble: Ensemble, entries: Sequence[Entry], contrast: bool) -> None:
        super().__init__(bundle, ensemble.windower, entries, contrast)
        self._ensemble = ensemble
        self._prompts = [self._prompt, ""] if self._prompt else [""]
        self.passages = [ensemble.windower.passage(p, window) for window in self._windows for p in self._prompts]
        self._by_sentence: list[Floats] = []  # for each window that has been read, [members, sentences, outputs]
        self._totals: dict[str, Floats] = {}  # for each prompt, [members, outputs]

    @property
    def progress(self) -> float:
        return len(self._by_sentence) / len(self._windows)

    def step(self) -> None:
        first = len(self._by_sentence) * len(self._prompts)
        self._take(self._ensemble.engine.read(self.passages[first : first + len(self._prompts)]))

    def take_all(self, states: Iterator[dict[str, Floats]]) -> None:
        while not self.done:
            self._take(states)

    def _take(self, states: Iterator[dict[str, Floats]]) -> None:
        """Add what the engine makes of the next window's passages."""
        window = self._windows[len(self._by_sentence)]
        outputs = {prompt: self._ensemble.outputs(window, next(states)) for prompt in self._prompts}
        for prompt, by_sentence in outputs.items():
            self._totals[prompt] = self._totals.get(prompt, 0) + by_sentence.sum(axis=1)
        self._by_sentence.append(outputs[self._prompt])
        self._tokens_read += len(window.ids)

    def _logits(self, given: demographics.Demographics) -> Floats:
        totals = self._totals[self._prompt if given else ""]
        return self._ensemble.heads.logits(totals / self._tokens_read, self._strength, given)

    def _corpus(self) -> int:
        return kind_of(self._weights @ self._resemblances(""), self._manifest.general)

    def _resemblances(self, prompt: str) -> Floats:
        """[members, kinds of writing]"""
        return self._ensemble.heads.resemblance(self._totals[prompt] / self._tokens_read)

    def _explanations(self, spans: list[tuple[int, int]]) -> list[Explanation]:
        """A logit is a sum over tokens, so its parts need no second pass."""
        heads, weights = self._ensemble.heads, self._weights
        baseline = self._by_trait(weights @ heads.bias, 6)
        prompt = self._by_trait(weights @ heads.from_numbers(self._demographics), 6)

        sums = np.concatenate(self._by_sentence, axis=1)
        tokens = np.array([b - a for w in self._windows for a, b in w.spans])[:, None]
        from_text = weights @ heads.from_text((sums / tokens).swapaxes(0, 1), self._resemblances(self._prompt))
        # [sentences, traits]
        parts = self._strength * tokens / self._tokens * from_text

        explanations: list[Explanation] = []
        first, total = 0, parts.sum(axis=0)
        for start, stop in spans:
            sentences = [sentence for window in self._windows[start:stop] for sentence in window.sentences]
            text_parts = parts[first : first + len(sentences)]
            first += len(sentences)
            traits: dict[str, TraitParts] = {
                trait: {"baseline": baseline[trait], "prompt": prompt[trait], "sentences": column}
                for trait, column in zip(self._manifest.traits, text_parts.T.round(6).tolist(), strict=True)
            }
            if len(spans) > 1:
                for trait, rest in self._by_trait(total - text_parts.sum(axis=0), 6).items():
                    traits[trait]["other_texts"] = rest
            explanations.append({"sentences": sentences, "traits": traits})
        return explanations
