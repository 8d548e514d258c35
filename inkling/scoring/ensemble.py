"""A bundle's members, loaded: a window to what each head reads in each of its sentences."""

import numpy as np

from ..core.traits import Floats
from .bundle import Bundle, loading
from .engine import Engine
from .head import Head, Heads
from .ngrams import Vocabulary
from .windows import Window, Windower


class Ensemble:
    def __init__(self, bundle: Bundle, engine: Engine) -> None:
        manifest = bundle.manifest
        self.engine = engine
        self.windower = Windower(engine.tokenizer, manifest.window_tokens)
        with loading(bundle.folder):
            names = [member.name for member in manifest.members if member.kind == "ngrams"]
            self._vocabularies = {name: Vocabulary.load(bundle.folder / name) for name in names}
            widths = engine.widths | {name: len(vocabulary) for name, vocabulary in self._vocabularies.items()}
            heads = {
                m.name: Head.load(bundle.folder / m.name, manifest.kinds, widths[m.name], len(manifest.traits))
                for m in manifest.members
            }
        self.heads = Heads(list(heads.values()))
        self._projections = {name: head.projection for name, head in heads.items()}

    def outputs(self, window: Window, states: dict[str, Floats]) -> Floats:
        """[members, sentences, outputs], each summed over a sentence's tokens."""
        spans, sums = window.spans, []
        for name, projection in self._projections.items():
            if name in states:
                tokens = states[name][-1 - len(window.ids) : -1]  # the prompt's tokens are left out
                # A row at a time: a larger product might be added up in another order on another number of threads.
                sums.append([tokens[a:b].sum(axis=0) @ projection for a, b in spans])
            else:
                places, values, sentences = self._vocabularies[name].occurrences(window)
                by_sentence = np.zeros((len(spans), projection.shape[1]))
                np.add.at(by_sentence, sentences, len(window.ids) * values[:, None] * projection[places])
                sums.append(list(by_sentence))
        return np.array(sums, np.float64)
