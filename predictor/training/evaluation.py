"""`evaluate`: a bundle against labels, never on the authors that it was trained on."""

from collections.abc import Sequence

import numpy as np

from ..files.labels import read_labels
from ..files.predictions import Prediction, predict
from ..files.records import Record
from ..scoring import bundle
from ..scoring.errors import InklingError, InputError
from ..scoring.scorer import Scorer
from ..scoring.text import fingerprint, normalise
from .figures import CrossValidation
from .metrics import Scored, measure
from .report import figures_table, overview_table

MIN_AUTHORS = 3


def evaluate(model: bundle.Bundle, records: Sequence[Record], by_author: bool) -> str:
    known = model.fingerprints()
    seen = {record.author_key for record in records if fingerprint(normalise(record.text)) in known}
    unseen = [record for record in records if record.author_key not in seen]
    enough = len({record.author_key for record in unseen}) >= MIN_AUTHORS
    if not enough and not seen:
        raise InklingError(f"A correlation needs at least {MIN_AUTHORS} authors.")

    parts = [f"Model {model.version}"]
    if seen:
        parts.append(
            f"The model cannot be judged on {len(records) - len(unseen):,} of these {len(records):,} rows: "
            "it was trained on their authors."
        )
    parts += _judge(Scorer(model), unseen, by_author) if enough else _stored(model)
    return "\n\n".join(parts)


def _stored(model: bundle.Bundle) -> list[str]:
    with bundle.reading(model.folder):
        validation = CrossValidation.model_validate_json((model.folder / bundle.FIGURES_FILE).read_bytes())
    return [
        "These are its stored out-of-fold figures for all of its training data instead. "
        f"{model.folder / bundle.CARD_FILE} has each trait's.",
        overview_table(validation),
    ]


def _judge(scorer: Scorer, records: list[Record], by_author: bool) -> list[str]:
    scales = scorer.manifest.traits
    labels = read_labels(records, {trait: (scale.low, scale.high) for trait, scale in scales.items()})
    if not labels:
        raise InklingError(f"There are no labels for {', '.join(scales)}. Name columns so, or give --gold.")
    predictions = list(predict(scorer, records, by_author))
    refused = [each for each in predictions if isinstance(each.outcome, InputError)]
    if len(refused) == len(predictions):
        raise InklingError(f"No row could be scored. {refused[0].record.place}: {refused[0].outcome}")

    scored = {
        trait: Scored(
            scores=np.array([each.scores(scorer)[trait] for each in predictions]),
            mean=np.full(len(predictions), scales[trait].mean),
            ranges=np.array([_range(each, trait) for each in predictions], dtype=float),
        )
        for trait in labels
    }
    parts = [figures_table(measure(scored, labels, [record.author_key for record in records]))]
    if refused:
        parts.append(
            f"Refused rows count as the training mean. There are {len(refused):,}; "
            f"the first is {refused[0].record.place}. {refused[0].outcome}"
        )
    return parts


def _range(prediction: Prediction, trait: str) -> tuple[float | None, float | None]:
    if isinstance(prediction.outcome, InputError):
        return None, None
    score = prediction.outcome["scores"][trait]
    return score["low"], score["high"]
