"""A comparison: running it, and its figures."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from ...core.errors import InklingError
from ...core.traits import Floats
from ...methods.catalogue import method_named
from ...scoring.bundle import MANIFEST_FILE, Bundle
from ...training.recipe import BUILT_IN, Recipe, load_recipe
from . import entrants, measures
from .entrants import Entrant
from .measures import Classes, Measures
from .study import Study

logger = logging.getLogger(__name__)

BASELINE = "baseline"


@dataclass(frozen=True)
class Design:
    folds: int
    seed: int
    by_author: bool
    classes: Classes
    shuffle: bool


@dataclass(frozen=True)
class Comparison:
    study: Study
    design: Design
    entrants: dict[str, Entrant]

    @cached_property
    def traits(self) -> dict[str, dict[str, Measures]]:
        """By method and trait."""
        return {
            name: {trait: self._measure(name, place) for place, trait in enumerate(self.study.traits)}
            for name in self.entrants
        }

    @cached_property
    def means(self) -> dict[str, Measures]:
        return {
            name: {metric: np.mean([each[metric] for each in own.values()], axis=0) for metric in measures.NAMES}
            for name, own in self.traits.items()
        }

    def difference(self, name: str, other: str) -> Measures:
        return {metric: own - self.means[other][metric] for metric, own in self.means[name].items()}

    def as_json(self) -> dict[str, Any]:
        return {name: self._described(name, each) for name, each in self.entrants.items()}

    def _described(self, name: str, entrant: Entrant) -> dict[str, Any]:
        differences = {other: self.difference(name, other) for other in self.entrants if other != name}
        return {
            "mean": _values(self.means[name]),
            "traits": {trait: _values(own) for trait, own in self.traits[name].items()},
            "intervals": {
                "mean": _intervals(self.means[name]),
                "traits": {trait: _intervals(own) for trait, own in self.traits[name].items()},
            },
            "differences": {k: {"mean": _values(own), "intervals": _intervals(own)} for k, own in differences.items()},
            "seconds": round(entrant.seconds, 1),
            "peak_megabytes": entrant.megabytes and round(entrant.megabytes),
            "seen_authors": entrant.seen_authors,
            "remarks": entrant.remarks,
            "top_features": {each.trait: each.features for each in entrant.findings},
        }

    def _measure(self, name: str, place: int) -> Measures:
        study, entrant = self.study, self.entrants[name]
        predicted, labels, authors = entrant.predicted[:, place], study.labels[:, place], [a.key for a in study.rows]
        if study.corpus.binary[study.traits[place]]:
            said, truth, count = (predicted > 0.5) * 1.0, labels, 2
        else:
            mean, deviation = (each[:, place] for each in study.norms)
            said, truth, count = measures.cut(predicted, labels, mean, deviation, self.design.classes)
            said = self._majority(truth, count) if name == BASELINE else said
        return measures.of_classes(said, truth, count, authors) | measures.of_scores(
            predicted, entrant.blind[:, place], labels, authors
        )

    def _majority(self, truth: Floats, count: int) -> Floats:
        """For each row, the commonest class in the other folds."""
        folds = np.array([self.study.fold_of[author] for author in self.study.rows])
        counts = [[np.sum(truth[folds != fold] == own) for own in range(count)] for fold in range(self.study.folds)]
        return np.asarray(np.argmax(counts, axis=1)[folds], float)


def interval(resampled: Floats) -> list[float]:
    return [round(float(end), 4) for end in np.percentile(resampled[1:], [2.5, 97.5])]


def _values(own: Mapping[str, Floats]) -> dict[str, float]:
    return {metric: round(float(each[0]), 4) for metric, each in own.items()}


def _intervals(own: Mapping[str, Floats]) -> dict[str, list[float]]:
    return {metric: interval(each) for metric, each in own.items()}


def compare(paths: list[Path], gold: Path | None, names: Sequence[str], design: Design) -> Comparison:
    """Each name is a recipe's, a recipe file's or a bundle's. All are checked before any is run."""
    wanted = {name: _open(name) for name in names if name != BASELINE}
    if not wanted:
        raise InklingError("Name at least one method.")
    recipes = [each for each in wanted.values() if isinstance(each, Recipe)]
    common = {"folds": design.folds, "scales": {t: scale for each in recipes for t, scale in each.scales.items()}}
    fields = list(dict.fromkeys(field for each in recipes for field in each.fields))
    reading = {"seed": design.seed, "fields": fields, "method": "behaviour" if _only_posts(recipes) else "ensemble"}
    study = Study.load(
        paths, gold, load_recipe("default").model_copy(update=common | reading), design.by_author, design.shuffle
    )
    found = {}
    for name, each in wanted.items():
        logger.info("Running %s.", name)
        found[name] = entrants.run(study, each.model_copy(update=common) if isinstance(each, Recipe) else each)
    return Comparison(study, design, found | {BASELINE: entrants.baseline(study)})


def _only_posts(recipes: list[Recipe]) -> bool:
    """Then a row with no word in it, such as an emoticon, is kept."""
    return {each.method for each in recipes} == {"behaviour"}


def _open(name: str) -> Recipe | Bundle:
    if (Path(name) / MANIFEST_FILE).is_file() and name not in BUILT_IN:
        return Bundle.open(Path(name))
    if (recipe := load_recipe(name)).method != "ensemble":
        method_named(recipe.method)  # which fails at once without the research extra
    return recipe
