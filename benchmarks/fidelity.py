"""The shipped model's graph against float32, and its explanations against chance: `python -m benchmarks.fidelity`."""

from collections.abc import Sequence
from random import Random

import numpy as np

from inkling.core.traits import Floats
from inkling.core.validation import Entry
from inkling.engines.cpu import cpu_scorer
from inkling.engines.network import TorchEngine
from inkling.files.text_table import text_table
from inkling.scoring.bundle import Bundle
from inkling.scoring.scorer import EnsembleScorer
from inkling.training.corpora import Author
from inkling.training.recipe import load_recipe

from . import corpora
from .speed.timing import MODEL


def _scores(scorer: EnsembleScorer, texts: Sequence[str]) -> Floats:
    readings = [scorer.begin([Entry(text, {})]) for text in texts]
    scorer.finish(readings)
    return np.array([[score["score"] for score in reading.scores().values()] for reading in readings])


def _r(one: Floats, other: Floats) -> Floats:
    return np.array([np.corrcoef(a, b)[0, 1] for a, b in zip(one.T, other.T, strict=False)])


def against_float32(graph: EnsembleScorer, exact: EnsembleScorer, authors: Sequence[Author]) -> dict[str, str]:
    """Text only, since demographics would raise the r between the two."""
    ours, theirs = (_scores(scorer, [author.texts[0] for author in authors]) for scorer in (graph, exact))
    labels = np.array([list(author.labels.values()) for author in authors])
    return {
        "Texts": str(len(authors)),
        "Lowest r with float32": f"{_r(ours, theirs).min():.4f}",
        "Largest difference": f"{np.abs(ours - theirs).max():.3f}",
        "Change in mean r with labels": f"{_r(ours, labels).mean() - _r(theirs, labels).mean():+.4f}",
    }


def removal(scorer: EnsembleScorer, texts: Sequence[str], share: float = 0.2) -> tuple[Floats, Floats]:
    """For each text, how far one trait's score falls without its top sentences, and without as many random ones."""
    traits, random, falls = list(scorer.manifest.traits), Random(0), []
    for number, text in enumerate(texts):
        result, trait = scorer.score([Entry(text, {})]), traits[number % len(traits)]
        if (explanation := result["explanation"]) and len(sentences := explanation["sentences"]) >= 3:
            count = max(round(share * len(sentences)), 1)
            top = np.argsort(explanation["traits"][trait]["sentences"])[-count:].tolist()
            choices = (top, random.sample(range(len(sentences)), count))
            rest = [" ".join(each for at, each in enumerate(sentences) if at not in gone) for gone in choices]
            falls.append(result["scores"][trait]["score"] - _scores(scorer, rest)[:, traits.index(trait)])
    by_top, by_chance = np.array(falls).T
    return by_top, by_chance


def main() -> None:
    bundle, precisions, removals = Bundle.open(MODEL), [], []
    graph, exact = cpu_scorer(bundle), EnsembleScorer(bundle, TorchEngine(bundle))
    wassa, essays = corpora.load(corpora.parser(__doc__).parse_args().data, load_recipe("default"), [corpora.ESSAYS])
    for corpus, count in [(wassa, 426), (essays, 100)]:
        authors = Random(0).sample(corpus.authors, count)
        precisions.append({"Corpus": corpus.name, **against_float32(graph, exact, authors)})
        top, chance = removal(graph, [author.texts[0] for author in authors])
        removals.append(
            {
                "Corpus": corpus.name,
                "Texts": str(len(top)),
                "Fall without the top sentences": f"{top.mean():.3f}",
                "Move without random ones, either way": f"{np.abs(chance).mean():.3f}",
                "Texts that fall with the top ones gone": f"{(top > 0).mean():.0%}",
            }
        )
    print(text_table(precisions), text_table(removals), sep="\n\n")


if __name__ == "__main__":
    main()
