"""`evaluate`: a bundle against labels, never on the authors that it was trained on."""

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

Score = Callable[[list[Record]], Iterable[Prediction]]


@dataclass(frozen=True)
class Section:
    title: str
    figures: Figures
    points: dict[str, tuple[Scored, Labels]] = field(default_factory=dict)  # none for stored figures


@dataclass(frozen=True)
class Evaluation:
    model: str
    remarks: list[str]
    sections: list[Section]

    def __str__(self) -> str:
        tables = [f"{section.title}: {figures_table(section.figures)}" for section in self.sections]
        return "\n\n".join([f"Model {self.model}", *self.remarks, *tables, LEGEND])


def evaluate(model: Bundle, records: Sequence[Record], by_author: bool, score: Score | None = None) -> Evaluation:
    """`score` gives the predictions for some of the records, if they have been made already."""
    texts = defaultdict(list)
    for record in records:
        texts[record.author_key].append(normalise(record.text))
    seen, by_author = model.trained_on(texts), by_author or model.manifest.per_author
    unseen = [record for record in records if record.author_key not in seen]
    remarks = []
    if seen:
        remarks.append(
            f"The model cannot be judged on {len(records) - len(unseen):,} of these {len(records):,} rows: "
            "it was trained on their authors."
        )
    if len({record.author_key for record in unseen}) >= MIN_AUTHORS:
        return _judge(model, unseen, by_author, remarks, score)
    if not seen:
        raise InklingError(f"A correlation needs at least {MIN_AUTHORS} authors.")

    validation, file = (
        CrossValidation.of(model),
        fingerprint_of_all(fingerprint(text) for own in texts.values() for text in own),
    )
    own = [Section(each.title, each.files[file]) for each in validation.settings if file in each.files]
    remarks.append(
        f"These are its stored out-of-fold figures for {'this file' if own else 'all of its training data'} instead, "
        f"from {validation.folds}-fold cross-validation by author against the labels that it was trained on."
    )
    return Evaluation(
        model.version, remarks, own or [Section(each.title, each.figures) for each in validation.settings]
    )


def _judge(
    model: Bundle, records: list[Record], by_author: bool, remarks: list[str], score: Score | None
) -> Evaluation:
    scales = model.manifest.traits
    labels = read_labels(records, {trait: (scale.low, scale.high) for trait, scale in scales.items()})
    if not labels:
        raise InklingError(f"There are no labels for {', '.join(scales)}. Name columns so, or give --gold.")
    predictions = list((score or Predictor(model, len(records), Options(by_author)).predict)(records))
    refused = [each for each in predictions if isinstance(each.outcome, InputError)]
    if len(refused) == len(predictions):
        raise InklingError(f"No row could be scored. {refused[0].record.place}: {refused[0].outcome}")
    if refused:
        remarks.append(
            f"Refused rows count as the training mean. There are {len(refused):,}; "
            f"the first is {refused[0].record.place}. {refused[0].outcome}"
        )

    scored = {
        trait: Scored(
            scores=np.array([each.scores(scales)[trait] for each in predictions]),
            mean=np.full(len(records), scales[trait].mean),
            ranges=np.array([_range(each, trait) for each in predictions], dtype=float),
            blind_ranges=np.tile(model.calibration.range_without_text(trait), (len(records), 1)),
        )
        for trait in labels
    }
    figures = measure(scored, labels, [record.author_key for record in records])
    title = "An author's texts pooled" if by_author else "Each text alone"
    return Evaluation(model.version, remarks, [Section(title, figures, {t: (scored[t], labels[t]) for t in labels})])


def _range(prediction: Prediction, trait: str) -> tuple[float | None, float | None]:
    if isinstance(prediction.outcome, InputError):
        return None, None
    score = prediction.outcome["scores"][trait]
    return score["low"], score["high"]
