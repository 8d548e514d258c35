"""Compares leads on WASSA by closed-form fits to frozen features: `python -m benchmarks.leads DATA --work DIR`."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import Ridge
from tqdm import tqdm

from predictor.files.tables import read_table
from predictor.files.text_table import text_table
from predictor.scoring.demographics import as_numbers
from predictor.scoring.ngrams import ngrams
from predictor.scoring.traits import TRAITS, Floats
from predictor.training.corpora import Corpus
from predictor.training.recipe import load_recipe
from predictor.training.work import Work

from .. import corpora
from .cues import cues
from .encoders import BASE, XSMALL, entailments, mean_states
from .fold import Fold

SEEDS, FOLDS, LAYER = 4, 5, 7
# The inverse of each ridge penalty.
STATES, RAW_STATES, NGRAMS, NUMBERS, SMALL_SET = 0.2, 0.4, 0.8, 0.06, 0.03


@dataclass(frozen=True)
class Lead:
    name: str
    kernels: list[Floats]  # one for each member
    options: dict[str, Any]


class Search:
    def __init__(self, folder: Path, work: Work) -> None:
        wassa, essays = corpora.load(folder, load_recipe("default"), essays=True)
        texts = [text for author in wassa.authors for text in author.texts]
        self.owner = np.array([place for place, author in enumerate(wassa.authors) for _ in author.texts])
        lengths = np.array([len(text.split()) for text in texts])
        shares = lengths / np.bincount(self.owner, lengths)[self.owner]
        self.pool = sparse.csr_array((shares, (self.owner, np.arange(len(texts)))))
        self.labels = np.array([[author.labels[trait] for trait in TRAITS] for author in wassa.authors])
        self.numbers = np.nan_to_num([as_numbers(author.demographics) for author in wassa.authors])[self.owner]
        self.feelings = _feelings(folder, wassa)

        self.xsmall, self.base = mean_states(work, XSMALL, texts), mean_states(work, BASE, texts)
        self.entailments = entailments(work, texts)
        self.cues = np.array([cues(text) for text in texts])
        self.words = sparse.csr_array(CountVectorizer(analyzer=ngrams).fit_transform(texts))
        characters = CountVectorizer(analyzer="char", ngram_range=(1, 4), lowercase=False, min_df=10)
        self.characters = sparse.csr_array(characters.fit_transform(texts))
        students = mean_states(work, XSMALL, [author.texts[0] for author in essays.authors])[:, LAYER]
        yes = [list(author.labels.values()) for author in essays.authors]
        self.by_essays = Ridge(10 * students.var(axis=0).sum()).fit(students, yes).predict(self.xsmall[:, LAYER])

    def leads(self, fold: Fold) -> Iterator[Lead]:
        own = self.xsmall[:, LAYER]
        states, words = STATES * fold.whitened(own), NGRAMS * fold.tfidf(self.words)
        yield Lead("Chosen: layer 7 whitened, with n-grams and shared traits", [states, words], {})
        yield Lead("Layer 7 alone", [states], {})
        yield Lead("N-grams alone", [words], {})
        yield Lead("No whitening", [RAW_STATES * fold.kernel(own), words], {})
        for sharing in (0, 1):
            yield Lead(f"Sharing between traits {sharing}, not 0.5", [states, words], {"sharing": sharing})
        for layer in (4, 6, 8, 10):
            yield Lead(f"Layer {layer}", [STATES * fold.whitened(self.xsmall[:, layer]), words], {})
        yield Lead("The base backbone, layer 10", [STATES * fold.whitened(self.base[:, 10]), words], {})
        distilled = fold.imitation(own, self.base[:, 10])
        yield Lead("Base distilled into layer 7 by a linear map", [STATES * fold.whitened(distilled), words], {})
        with_feelings = np.c_[self.labels, self.feelings]
        yield Lead("Plus empathy, distress and emotion as targets", [states, words], {"labels": with_feelings})
        yield Lead("Plus character n-grams", [states, words, NGRAMS * fold.tfidf(self.characters)], {})
        for name, features in [
            ("nine NLI hypotheses", self.entailments),
            ("style cues", self.cues),
            ("the scores of a head fitted to Essays", self.by_essays),
        ]:
            extra = SMALL_SET * fold.standardised(features)
            yield Lead(f"Plus {name}", [states + extra, words + extra], {})

    def run(self) -> list[dict[str, str]]:
        scores: dict[tuple[str, str], Floats] = defaultdict(lambda: np.zeros((SEEDS, *self.labels.shape)))
        for seed, index in tqdm(list(np.ndindex(SEEDS, FOLDS)), leave=False):
            training = np.random.default_rng(seed).permutation(len(self.labels)) % FOLDS != index
            fold = Fold(self.owner, self.pool, training)
            numbers = NUMBERS * fold.kernel(self.numbers)
            for lead in self.leads(fold):
                for case, extra in {"text only": 0 * numbers, "with demographics": numbers}.items():
                    fitted = fold.predict([k + extra for k in lead.kernels], **{"labels": self.labels, **lead.options})
                    scores[lead.name, case][seed, ~training] = fitted[:, : len(TRAITS)]

        rows: dict[str, dict[str, str]] = defaultdict(dict)
        for (name, case), by_seed in scores.items():
            r = np.mean([np.corrcoef(each.T, self.labels.T).diagonal(len(TRAITS)) for each in by_seed], axis=0)
            rows[name] |= {"Lead": name, f"PER, IRI {case}": f"{r[:5].mean():.3f}, {r[5:].mean():.3f}"}
        return list(rows.values())


def _feelings(folder: Path, wassa: Corpus) -> Floats:
    """[authors, 7]: the means of each essay's own labels, which are empathy, distress and five common emotions."""
    train, dev = (read_table(folder / name, lambda cells: "essay" in cells) for name in (corpora.TRAIN, corpora.DEV))
    gold = read_table(folder / corpora.GOLD, lambda _: False)
    rows = [(cells[1], cells[3], cells[4], cells[8]) for _, cells in train.rows]
    rows += [(cells[1], own[0], own[1], own[2]) for (_, cells), (_, own) in zip(dev.rows, gold.rows, strict=True)]
    by_author = defaultdict(list)
    for author, empathy, distress, emotion in rows:
        emotions = [emotion == each for each in ("sadness", "neutral", "anger", "fear", "disgust")]
        by_author[author].append([float(empathy), float(distress), *emotions])
    return np.array([np.mean(by_author[author.key[1]], axis=0) for author in wassa.authors])


if __name__ == "__main__":
    parser = corpora.parser(__doc__)
    parser.add_argument("--work", type=Path, required=True, help="where the encoders' output is kept")
    arguments = parser.parse_args()
    print(text_table(Search(arguments.data, Work(arguments.work)).run()))
