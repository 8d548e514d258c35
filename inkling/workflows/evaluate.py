"""The `evaluate` workflow measures a bundle against labels, never on the authors that it was trained on."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np

from ..core.errors import InklingError, InputError
from ..core.text import fingerprint, fingerprint_of_all, normalise
from ..evaluation.metrics import Scored, measure
from ..evaluation.report import LEGEND, figures_table
from ..evaluation.stored import CrossValidation, Figures
from ..files.labels import Labels, read_labels
from ..files.records import Record
from ..scoring.bundle import Bundle
from .predictions import Options, Prediction, Predictor

MIN_AUTHORS = 3

Predict = Callable[[list[Record]], Iterable[Prediction]]


@dataclass(frozen=True)
class Section:
    title: str
    figures: Figures
    points: dict[str, tuple[Scored, Labels]] = field(default_factory=dict)  # to plot; stored figures have none


@dataclass(frozen=True)
class Evaluation:
    model: str
    remarks: list[str]
    sections: list[Section]

    def __str__(self) -> str:
        tables = [f"{section.title}: {figures_table(section.figures)}" for section in self.sections]
        return "\n\n".join([f"Model {self.model}", *self.remarks, *tables, LEGEND])


def evaluate(model: Bundle, records: Sequence[Record], by_author: bool, score: Predict | None = None) -> Evaluation:
    """Measure the model on the authors that it has not seen or, if they are too few, quote its stored figures.

    A caller that has the predictions already passes `score`, which returns those for the records that it is given.
    """
    by_author = by_author or model.manifest.per_author
    texts_by_author = defaultdict(list)
    for record in records:
        texts_by_author[record.author_key].append(normalise(record.text))
    seen = model.trained_on(texts_by_author)
    unseen = [record for record in records if record.author_key not in seen]
    remarks = []
    if seen:
        remarks.append(
            f"The model cannot be judged on {len(records) - len(unseen):,} of these {len(records):,} rows: "
            "it was trained on their authors."
        )
    if len({record.author_key for record in unseen}) >= MIN_AUTHORS:
        return _measure_unseen(model, unseen, by_author, remarks, score)
    if not seen:
        raise InklingError(f"A correlation needs at least {MIN_AUTHORS} authors.")
    return _stored_evaluation(model, [text for texts in texts_by_author.values() for text in texts], remarks)


def _stored_evaluation(model: Bundle, texts: list[str], remarks: list[str]) -> Evaluation:
    """Quote the bundle's cross-validation: for the training file with exactly these texts, or else for all its data."""
    validation = CrossValidation.of(model)
    file_fingerprint = fingerprint_of_all(fingerprint(text) for text in texts)
    sections = [
        Section(setting.title, setting.files[file_fingerprint])
        for setting in validation.settings
        if file_fingerprint in setting.files
    ]
    scope = "this file"
    if not sections:
        sections = [Section(setting.title, setting.figures) for setting in validation.settings]
        scope = "all of its training data"
    remark = (
        f"These are its stored out-of-fold figures for {scope} instead, "
        f"from {validation.folds}-fold cross-validation by author against the labels that it was trained on."
    )
    return Evaluation(model.version, [*remarks, remark], sections)


def _measure_unseen(
    model: Bundle, records: list[Record], by_author: bool, remarks: list[str], score: Predict | None
) -> Evaluation:
    scales = model.manifest.traits
    labels = read_labels(records, {trait: (scale.low, scale.high) for trait, scale in scales.items()})
    if not labels:
        raise InklingError(f"There are no labels for {', '.join(scales)}. Name columns so, or give --gold.")
    if score is None:
        score = Predictor(model, len(records), Options(by_author)).predict
    predictions = list(score(records))
    refused = [prediction for prediction in predictions if isinstance(prediction.outcome, InputError)]
    if len(refused) == len(predictions):
        raise InklingError(f"No row could be scored. {refused[0].record.place}: {refused[0].outcome}")
    if refused:
        remarks.append(
            f"Refused rows count as the training mean. There are {len(refused):,}; "
            f"the first is {refused[0].record.place}. {refused[0].outcome}"
        )

    scored = {
        trait: Scored(
            scores=np.array([prediction.scores(scales)[trait] for prediction in predictions]),
            mean=np.full(len(records), scales[trait].mean),
            ranges=np.array([_range(prediction, trait) for prediction in predictions], dtype=float),  # None becomes NaN
            blind_ranges=np.tile(model.calibration.range_without_text(trait), (len(records), 1)),
        )
        for trait in labels
    }
    figures = measure(scored, labels, [record.author_key for record in records])
    title = "An author's texts pooled" if by_author else "Each text alone"
    points = {trait: (scored[trait], labels[trait]) for trait in labels}
    return Evaluation(model.version, remarks, [Section(title, figures, points)])


def _range(prediction: Prediction, trait: str) -> tuple[float | None, float | None]:
    if isinstance(prediction.outcome, InputError):
        return None, None
    score = prediction.outcome["scores"][trait]
    return score["low"], score["high"]
