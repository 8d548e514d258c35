"""A bundle's members, loaded: a window to what each head reads in each of its sentences."""

import numpy as np

from .bundle import Bundle, reading
from .engine import Engine
from .head import Head
from .ngrams import Vocabulary
from .traits import Floats
from .windows import Window, Windower


class Ensemble:
    def __init__(self, bundle: Bundle, engine: Engine) -> None:
        manifest = bundle.manifest
        self.engine = engine
        self.windower = Windower(engine.tokenizer, manifest.window_tokens)
        self.weights = np.array([member.weight for member in manifest.members])
        self.weights /= self.weights.sum()
        with reading(bundle.folder):
            names = [member.name for member in manifest.members if member.kind == "ngrams"]
            self._vocabularies = {name: Vocabulary.load(bundle.folder / name) for name in names}
            widths = engine.widths | {name: len(vocabulary) for name, vocabulary in self._vocabularies.items()}
            self.heads = {
                m.name: Head.load(bundle.folder / m.name, len(manifest.corpora), widths[m.name], len(manifest.traits))
                for m in manifest.members
            }

    def readings(self, window: Window, states: dict[str, Floats]) -> Floats:
        """[members, sentences, readings], each summed over a sentence's tokens."""
        sums = []
        for name, head in self.heads.items():
            if name in states:
                own = states[name][-1 - len(window.ids) : -1]  # the prompt's tokens are left out
                features = np.add.reduceat(own, window.first_tokens)
                # Not `@`: BLAS may add in another order on another number of threads.
                sums.append(np.einsum("sf,fr->sr", features, head.projection))
            else:
                places, values, sentences = self._vocabularies[name].occurrences(window)
                sums.append(np.zeros((len(window.first_tokens), head.projection.shape[1])))
                np.add.at(sums[-1], sentences, len(window.ids) * values[:, None] * head.projection[places])
        return np.array(sums, np.float64)
