"""Runs one method on a dataset, and records its predictions and what they cost."""

import sys
import time
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from dataclasses import dataclass, field, replace
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from ...core.demographics import Demographics
from ...core.errors import InklingError, InputError
from ...core.traits import Floats
from ...files.records import Record
from ...methods.trainer import trainer_for
from ...scoring.bundle import Bundle
from ...training.corpora import Author
from ...training.crossvalidation import cross_validate
from ...training.findings import Finding
from ...training.recipe import Recipe
from ...training.targets import share_of_yes
from ...training.work import Work
from ..predictions import Options, Predictor
from .dataset import Dataset


@dataclass(frozen=True)
class Run:
    predicted: Floats  # [rows, traits]: a score, or the chance of yes
    training_means: Floats  # [rows, traits]: what would be predicted with no text
    seconds: float = 0
    megabytes: float | None = None
    remarks: list[str] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    seen_authors: int = 0  # how many of the dataset's authors a bundle was trained on


def baseline(dataset: Dataset) -> Run:
    """Predict the training mean, which for yes/no labels amounts to the majority class."""
    return Run(dataset.training_means, dataset.training_means)


def run_in_subprocess(dataset: Dataset, method: Recipe | Bundle) -> Run:
    """A fresh process keeps one method's peak memory from counting towards the next one's."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        try:
            outcome = pool.submit(_timed_run, dataset, method).result()
        except BrokenProcessPool:
            raise InklingError("The method's process was killed, perhaps for want of memory.") from None
    if isinstance(outcome, str):
        raise InklingError(outcome)
    return outcome


def _timed_run(dataset: Dataset, method: Recipe | Bundle) -> Run | str:
    """An error comes back as its message, which can always be pickled."""
    start = time.perf_counter()
    try:
        run = _cross_validate_recipe(dataset, method) if isinstance(method, Recipe) else _score_bundle(dataset, method)
    except InklingError as error:
        return str(error)
    return replace(run, seconds=time.perf_counter() - start, megabytes=_peak_megabytes())


def _peak_megabytes() -> float | None:
    with suppress(ImportError):
        import resource  # Windows lacks it

        units_per_megabyte = 1e6 if sys.platform == "darwin" else 1e3  # macOS counts bytes, and Linux kilobytes
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / units_per_megabyte
    return None


def _cross_validate_recipe(dataset: Dataset, recipe: Recipe) -> Run:
    # The dataset has the demographics that any of the methods reads, and this one may see only its recipe's.
    fold_of: dict[Author, int] = {}
    for author in dataset.corpus.authors:
        visible: Demographics = {name: value for name, value in author.demographics.items() if name in recipe.fields}
        fold_of[replace(author, demographics=visible)] = dataset.fold_of[author]
    authors = list(fold_of)

    with TemporaryDirectory() as folder:
        trainer = trainer_for([replace(dataset.corpus, authors=authors)], recipe, Work(Path(folder)))
        pooled = dataset.by_author or trainer.per_author
        row_scores: dict[Author, list[dict[str, float]]] = defaultdict(list)
        for held_out in cross_validate(trainer, fold_of, "author" if pooled else "text"):
            author = held_out.view.author
            if held_out.view.demographics == author.demographics:  # not the view that hides them
                row_count = len(author.texts) if pooled else 1
                row_scores[author] += [held_out.scores] * row_count
        findings = trainer.findings()

    predicted = []
    for author in authors:
        targets = dataset.targets[fold_of[author]]
        for scores in row_scores[author]:
            predicted.append([targets.as_label(trait, scores[trait]) for trait in dataset.traits])
    remarks = []
    if trainer.per_author and not dataset.by_author:
        remarks.append("It always reads all of an author's texts together.")
    if columns := trainer.declared().get("columns"):
        remarks.append(f"It reads the columns: {', '.join(columns)}.")
    return Run(np.array(predicted), dataset.training_means, remarks=remarks, findings=findings)


def _score_bundle(dataset: Dataset, bundle: Bundle) -> Run:
    """Score every row with a bundle as it is, which ignores the folds."""
    scales = bundle.manifest.traits
    authors = dataset.corpus.authors
    if absent := [trait for trait in dataset.traits if trait not in scales]:
        raise InklingError(f"The bundle {bundle.folder} does not score {', '.join(absent)}.")
    for trait in dataset.traits:
        if not dataset.corpus.binary[trait] and (scales[trait].low, scales[trait].high) != dataset.scales[trait]:
            raise InklingError(f"The bundle {bundle.folder} has another scale for {trait} than these labels.")
    records = []
    for number, author in enumerate(authors):
        demographics = {name: str(value) for name, value in author.background.items()}
        for text, other in zip(author.originals, author.others, strict=True):
            records.append(
                Record(id="", text=text, place="", author=str(number), demographics=demographics, other=other)
            )
    predictions = list(Predictor(bundle, len(records), Options(dataset.by_author)).predict(records))

    def as_labels(scores: dict[str, float]) -> list[float]:
        return [
            share_of_yes(scores[trait], scales[trait]) if dataset.corpus.binary[trait] else scores[trait]
            for trait in dataset.traits
        ]

    seen = {author.key for author in bundle.trained_on({author: author.originals for author in authors})}
    remarks = ["It is scored as it is, and not fitted to the folds."]
    if seen:
        remarks.append(f"It was TRAINED ON {len(seen):,} OF THESE AUTHORS, so its figures are too good to be true.")
    if refused := sum(isinstance(prediction.outcome, InputError) for prediction in predictions):
        remarks.append(f"It refused {refused:,} rows, which count as its training mean.")
    training_means = np.tile(as_labels({trait: scale.mean for trait, scale in scales.items()}), (len(records), 1))
    predicted = np.array([as_labels(prediction.scores(scales)) for prediction in predictions])
    return Run(predicted, training_means, remarks=remarks, seen_authors=len(seen))
