"""For the model card: whom the model gets wrong, and what a demographic field does to a score."""

from collections import defaultdict
from collections.abc import Sequence
from random import Random

import numpy as np

from ..core.demographics import CATEGORIES, Demographics
from ..core.validation import Entry
from ..scoring.scorer import Scorer
from ..training.corpora import Author
from ..training.crossvalidation import HeldOut
from .figures import HeldOutFigures

MIN_AUTHORS = 10  # a smaller group's figures would be noise, and might point to a person
SAMPLE_AUTHORS = 30

_GROUPED = ("gender", "age", "race")
_AGES = {30: "under 30", 45: "30 to 44", 1000: "45 or older"}
_CHANGES = [
    ("gender", 1, 2),
    ("gender", 1, 5),
    ("education", 2, 7),
    ("age", 25, 55),
    ("income", 20_000, 100_000),
    *(("race", 1, code) for code in (2, 3, 4, 5)),
]


def error_rows(measured: HeldOutFigures) -> list[dict[str, str]]:
    """Out-of-fold figures for single texts by gender, age and race, as means over the traits."""
    rows = []
    for (corpus, pooled, prompted), held_out in measured.groups.items():
        groups: dict[tuple[int, int], list[HeldOut]] = defaultdict(list)
        for scored in held_out:
            for place, field in enumerate(_GROUPED):
                if not pooled and (value := scored.view.author.background.get(field)) is not None:
                    groups[place, min(age for age in _AGES if value < age) if field == "age" else value].append(scored)
        for (place, value), group in sorted(groups.items()):
            if len({scored.view.author for scored in group}) >= MIN_AUTHORS:
                field = _GROUPED[place]
                name = f"{field}: {_AGES[value] if field == 'age' else _value(field, value)}"
                setting = f"{measured.corpora[corpus].name}, {'with demographics' if prompted else 'text only'}"
                rows.append({"scored": setting, "group": name, **_errors(measured, group)})
    return rows


def _errors(measured: HeldOutFigures, group: list[HeldOut]) -> dict[str, str]:
    figures = measured.figures(group)
    cells = {"authors": f"{figures.authors:,}", "r": f"{figures.mean('r'):.2f}"}
    if (accuracy := figures.mean("accuracy")) is not None:
        cells["accuracy"] = f"{accuracy:.1%}"
    if figures.mean("mae") is not None:
        real = [trait for trait, found in figures.traits.items() if found.mae is not None]
        bias = {t: float(np.mean([scored.scores[t] - scored.equated[t] for scored in group])) for t in real}
        worst = max(bias, key=lambda trait: abs(bias[trait]))
        cells["MAE"] = f"{figures.mean('mae'):.2f} ({figures.mean('mae_of_mean'):.2f})"
        cells["in the 80% range"] = f"{figures.mean('coverage') or np.nan:.0%}"
        cells["largest mean of score minus label"] = f"{bias[worst]:+.2f} {worst}"
    return cells


def change_rows(scorer: Scorer, authors: Sequence[Author]) -> list[dict[str, str]]:
    """The mean change of each score when one field changes, and the text and the other fields stay."""
    described = [author for author in authors if author.demographics]
    sample = Random(0).sample(described, min(len(described), SAMPLE_AUTHORS))

    def mean_scores(change: Demographics) -> dict[str, float]:
        readings = [scorer.begin([Entry(a.texts[0], a.demographics | change, a.others[0])]) for a in sample]
        scorer.finish(readings)
        scores = [reading.scores() for reading in readings]
        return {
            trait: float(np.mean([described[trait]["score"] for described in scores]))
            for trait in scorer.manifest.traits
        }

    rows = []
    for field, before, after in _CHANGES:
        if field in scorer.manifest.fields:
            old, new = mean_scores({field: before}), mean_scores({field: after})
            name = f"{field}: {_value(field, before)} to {_value(field, after)}"
            rows.append({"change": name, **{trait: f"{new[trait] - old[trait]:+.2f}" for trait in old}})
    return rows


def _value(field: str, value: int) -> str:
    return CATEGORIES[field][value].label if field in CATEGORIES else f"{value:,}"
