"""Runs a comparison, and computes each method's metrics."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from ...core.errors import InklingError
from ...core.traits import Floats
from ...evaluation import metrics
from ...evaluation.metrics import EVEN_CHANCE, METRIC_NAMES, Classes, Metrics, interval
from ...methods.catalogue import method_named
from ...scoring.bundle import MANIFEST_FILE, Bundle
from ...training.recipe import BUILT_IN, Recipe, load_recipe
from . import runs
from .dataset import Dataset
from .runs import Run

logger = logging.getLogger(__name__)

BASELINE = "baseline"


@dataclass(frozen=True)
class Design:
    """Holds the options of the `compare` command that decide how methods are measured."""

    folds: int
    seed: int
    by_author: bool
    classes: Classes
    shuffle: bool


@dataclass(frozen=True)
class Comparison:
    dataset: Dataset
    design: Design
    runs: dict[str, Run]  # by the method's name

    @cached_property
    def trait_metrics(self) -> dict[str, dict[str, Metrics]]:
        """Return the metrics by method, and then by trait."""
        return {
            name: {trait: self._measure(name, column) for column, trait in enumerate(self.dataset.traits)}
            for name in self.runs
        }

    @cached_property
    def mean_metrics(self) -> dict[str, Metrics]:
        """Return each method's metrics, averaged over the traits."""
        means = {}
        for name, by_trait in self.trait_metrics.items():
            means[name] = {
                metric: np.mean([values[metric] for values in by_trait.values()], axis=0) for metric in METRIC_NAMES
            }
        return means

    def difference(self, name: str, other: str) -> Metrics:
        """Subtract one method's mean metrics from another's, resample by resample: a paired bootstrap."""
        return {metric: values - self.mean_metrics[other][metric] for metric, values in self.mean_metrics[name].items()}

    def as_json(self) -> dict[str, Any]:
        return {name: self._method_as_json(name, run) for name, run in self.runs.items()}

    def _method_as_json(self, name: str, run: Run) -> dict[str, Any]:
        by_trait = self.trait_metrics[name]
        differences = {other: self.difference(name, other) for other in self.runs if other != name}
        return {
            "mean": _estimates(self.mean_metrics[name]),
            "traits": {trait: _estimates(values) for trait, values in by_trait.items()},
            "intervals": {
                "mean": _intervals(self.mean_metrics[name]),
                "traits": {trait: _intervals(values) for trait, values in by_trait.items()},
            },
            "differences": {
                other: {"mean": _estimates(values), "intervals": _intervals(values)}
                for other, values in differences.items()
            },
            "seconds": round(run.seconds, 1),
            "peak_megabytes": round(run.megabytes) if run.megabytes is not None else None,
            "seen_authors": run.seen_authors,
            "remarks": run.remarks,
            "top_features": {finding.trait: finding.features for finding in run.findings},
        }

    def _measure(self, name: str, column: int) -> Metrics:
        """Compute one method's metrics for the trait in one column of the labels."""
        dataset, run = self.dataset, self.runs[name]
        predicted = run.predicted[:, column]  # [rows]
        labels = dataset.labels[:, column]  # [rows]
        authors = [author.key for author in dataset.row_authors]
        if dataset.corpus.binary[dataset.traits[column]]:
            predicted_classes = metrics.yes_or_no(predicted, EVEN_CHANCE)
            true_classes = labels
            class_count = 2
        else:
            mean = dataset.training_means[:, column]
            deviation = dataset.training_deviations[:, column]
            predicted_classes, true_classes, class_count = metrics.cut_into_classes(
                predicted, labels, mean, deviation, self.design.classes
            )
            if name == BASELINE:
                predicted_classes = self._majority_classes(true_classes, class_count)
        return {
            **metrics.class_metrics(predicted_classes, true_classes, class_count, authors),
            **metrics.error_metrics(predicted, labels, authors),
            "pearson": metrics.centred_correlations(predicted, run.training_means[:, column], labels, authors),
        }

    def _majority_classes(self, true_classes: Floats, class_count: int) -> Floats:
        """Return, for each row, the commonest class in the other folds: [rows]."""
        row_folds = self.dataset.row_folds
        counts = [  # [folds, classes]
            [np.sum(true_classes[row_folds != fold] == label) for label in range(class_count)]
            for fold in range(self.dataset.folds)
        ]
        return np.asarray(np.argmax(counts, axis=1)[row_folds], float)


def _estimates(by_metric: Metrics) -> dict[str, float]:
    return {metric: round(float(resampled[0]), 4) for metric, resampled in by_metric.items()}


def _intervals(by_metric: Metrics) -> dict[str, list[float]]:
    return {metric: interval(resampled) for metric, resampled in by_metric.items()}


def compare(paths: list[Path], gold: Path | None, names: Sequence[str], design: Design) -> Comparison:
    """Run each named method: a built-in recipe, a recipe file or a bundle. All are checked before any is run."""
    methods = {name: _open_method(name) for name in names if name != BASELINE}
    if not methods:
        raise InklingError("Name at least one method.")
    recipes = [method for method in methods.values() if isinstance(method, Recipe)]
    scales = {trait: scale for recipe in recipes for trait, scale in recipe.scales.items()}
    shared_settings = {"folds": design.folds, "scales": scales}

    # The data is loaded once, by a recipe that reads all that any of the methods needs.
    loading_settings = {
        "seed": design.seed,
        "fields": list(dict.fromkeys(field for recipe in recipes for field in recipe.fields)),
        "method": _loading_method(recipes),
    }
    loading_recipe = load_recipe("default").model_copy(update=shared_settings | loading_settings)
    dataset = Dataset.load(paths, gold, loading_recipe, design.by_author, design.shuffle)

    runs_by_name = {}
    for name, method in methods.items():
        logger.info("Running %s.", name)
        if isinstance(method, Recipe):
            method = method.model_copy(update=shared_settings)
        runs_by_name[name] = runs.run_in_subprocess(dataset, method)
    runs_by_name[BASELINE] = runs.baseline(dataset)
    return Comparison(dataset, design, runs_by_name)


def _loading_method(recipes: list[Recipe]) -> str:
    """Name the method by whose rules the rows are loaded.

    A `per_author` method keeps a row with no word in it, such as an emoticon. Every method must get the same rows, so
    its rules hold only if all of them are of that kind.
    """
    if recipes and all(_is_per_author(recipe) for recipe in recipes):
        return recipes[0].method
    return "ensemble"


def _is_per_author(recipe: Recipe) -> bool:
    return recipe.method != "ensemble" and method_named(recipe.method).per_author


def _open_method(name: str) -> Recipe | Bundle:
    if (Path(name) / MANIFEST_FILE).is_file() and name not in BUILT_IN:
        return Bundle.open(Path(name))
    recipe = load_recipe(name)
    if recipe.method != "ensemble":
        method_named(recipe.method)  # which fails at once without the research extra
    return recipe
