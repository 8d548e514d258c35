"""One method's predictions for a study's rows, and what they cost."""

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
from .study import Study


@dataclass(frozen=True)
class Entrant:
    predicted: Floats  # [rows, traits]: a score, or the chance of yes
    blind: Floats  # the same, as it would be with no text
    seconds: float = 0
    megabytes: float | None = None
    remarks: list[str] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    seen_authors: int = 0


def baseline(study: Study) -> Entrant:
    """The training mean, which for yes/no labels is the majority."""
    return Entrant(study.norms[0], study.norms[0])


def run(study: Study, what: Recipe | Bundle) -> Entrant:
    """In a process of its own, so that its memory is its own."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        try:
            outcome = pool.submit(_timed, study, what).result()
        except BrokenProcessPool:
            raise InklingError("The method's process was killed, perhaps for want of memory.") from None
    if isinstance(outcome, str):
        raise InklingError(outcome)
    return outcome


def _timed(study: Study, what: Recipe | Bundle) -> Entrant | str:
    start = time.perf_counter()
    try:
        found = _cross_validated(study, what) if isinstance(what, Recipe) else _as_it_is(study, what)
    except InklingError as error:
        return str(error)
    return replace(found, seconds=time.perf_counter() - start, megabytes=_peak_megabytes())


def _peak_megabytes() -> float | None:
    with suppress(ImportError):
        import resource

        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    return None


def _cross_validated(study: Study, recipe: Recipe) -> Entrant:
    authors = [
        replace(author, demographics={k: v for k, v in author.demographics.items() if k in recipe.fields})
        for author in study.corpus.authors
    ]
    fold_of = {new: study.fold_of[old] for new, old in zip(authors, study.corpus.authors, strict=True)}
    with TemporaryDirectory() as folder:
        trainer = trainer_for([replace(study.corpus, authors=authors)], recipe, Work(Path(folder)))
        pooled = study.by_author or trainer.per_author
        scores: dict[Author, list[dict[str, float]]] = defaultdict(list)
        for each in cross_validate(trainer, fold_of, "author" if pooled else "text"):
            if each.view.demographics == each.view.author.demographics:
                scores[each.view.author] += [each.scores] * (len(each.view.author.texts) if pooled else 1)
        findings = trainer.findings()
    rows = [(fold_of[author], own) for author in authors for own in scores[author]]
    predicted = [[study.targets[fold].as_label(trait, own[trait]) for trait in study.traits] for fold, own in rows]
    remarks = ["It always reads all of an author's texts together."] * (trainer.per_author and not study.by_author)
    if columns := trainer.declared().get("columns"):
        remarks.append(f"It reads the columns: {', '.join(columns)}.")
    return Entrant(np.array(predicted), study.norms[0], remarks=remarks, findings=findings)


def _as_it_is(study: Study, bundle: Bundle) -> Entrant:
    scales, authors = bundle.manifest.traits, study.corpus.authors
    if absent := [trait for trait in study.traits if trait not in scales]:
        raise InklingError(f"The bundle {bundle.folder} does not score {', '.join(absent)}.")
    for trait in study.traits:
        if not study.corpus.binary[trait] and (scales[trait].low, scales[trait].high) != study.scales[trait]:
            raise InklingError(f"The bundle {bundle.folder} has another scale for {trait} than these labels.")
    records = [
        Record("", text, "", str(number), {k: str(v) for k, v in author.background.items()}, other=other)
        for number, author in enumerate(authors)
        for text, other in zip(author.originals, author.others, strict=True)
    ]
    predictions = list(Predictor(bundle, len(records), Options(study.by_author)).predict(records))

    def as_labels(scores: dict[str, float]) -> list[float]:
        return [share_of_yes(scores[t], scales[t]) if study.corpus.binary[t] else scores[t] for t in study.traits]

    seen = {author.key for author in bundle.trained_on({author: author.originals for author in authors})}
    remarks = ["It is scored as it is, and not fitted to the folds."]
    if seen:
        remarks.append(f"It was TRAINED ON {len(seen):,} OF THESE AUTHORS, so its figures are too good to be true.")
    if refused := sum(isinstance(each.outcome, InputError) for each in predictions):
        remarks.append(f"It refused {refused:,} rows, which count as its training mean.")
    blind = np.tile(as_labels({trait: scale.mean for trait, scale in scales.items()}), (len(records), 1))
    predicted = np.array([as_labels(each.scores(scales)) for each in predictions])
    return Entrant(predicted, blind, remarks=remarks, seen_authors=len(seen))
