"""How far things other than the writer's prose move the shipped model's scores: `python -m benchmarks.invariance`."""

from collections.abc import Callable, Sequence
from random import Random

import numpy as np

from inkling.core.paths import SHIPPED
from inkling.core.traits import Floats
from inkling.core.validation import validate
from inkling.engines.cpu import cpu_scorer
from inkling.files.text_table import text_table
from inkling.scoring.bundle import Bundle
from inkling.scoring.scorer import Scorer
from inkling.training.recipe import load_recipe

from . import corpora

_REPLY = "On Mon, 2 Mar 2026, Sam wrote:\n> Great news! The party is on for Saturday,\n> and I have invited everybody."
CHANGES: dict[str, Callable[[str], str]] = {
    "A link": lambda text: f"{text} https://www.example.com/articles/2026/03/story?utm_source=share",
    "Tags": lambda text: "<div><p>" + text.replace(". ", ".</p><p>") + "</p></div>",
    "A quoted reply": lambda text: f"{text}\n\n{_REPLY}",
    "Pasted twice": lambda text: f"{text}\n\n{text}",
    "Capitals": str.upper,
}


def moves(scorer: Scorer, texts: Sequence[str]) -> dict[str, float]:
    """For each change, the mean move of a score, in standard deviations between the different texts."""

    def scores(change: Callable[[str], str]) -> Floats:
        results = (scorer.score([validate(change(text), None, ())]) for text in texts)
        return np.array([[score["score"] for score in result["scores"].values()] for result in results])

    plain = scores(str)
    return {
        name: float(np.mean(np.abs(scores(change) - plain) / plain.std(axis=0))) for name, change in CHANGES.items()
    }


if __name__ == "__main__":
    (wassa,) = corpora.load(corpora.parser(__doc__).parse_args().data, load_recipe("default"))
    essays = [author.originals[0] for author in Random(0).sample(wassa.authors, 100)]
    found = moves(cpu_scorer(Bundle.open(SHIPPED)), essays)
    print(text_table([{"Change": name, "Move": f"{move:.3f}"} for name, move in found.items()]))
