"""`predict`: records in, a results file out."""

import logging
import sys
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from pathlib import Path

from ..scoring.bundle import Bundle
from ..scoring.errors import InklingError, InputError
from ..scoring.scorer import Scorer
from . import wassa
from .predictions import Prediction, predict
from .records import Record
from .results import WRITERS

logger = logging.getLogger(__name__)

FORMATS = (*WRITERS, "wassa")


def run(bundle: Bundle, records: Sequence[Record], by_author: bool, form: str, output: Path | None) -> None:
    """Raises only if no record could be scored."""
    if form == "wassa" and not (output and wassa.tracks_of(bundle.manifest.traits)):
        raise InklingError("--format wassa needs --output FOLDER, and a model with all traits of PER or of IRI.")
    scorer = Scorer(bundle)
    refused: list[Prediction] = []

    def predictions() -> Iterator[Prediction]:
        for each in predict(scorer, records, by_author):
            if isinstance(each.outcome, InputError):
                refused.append(each)
            yield each

    if form == "wassa" and output:
        output.mkdir(parents=True, exist_ok=True)
        wassa.write_submission([each.scores(scorer) for each in predictions()], output)
        for each in refused:
            logger.warning("Warning: %s was refused and got the training mean. %s", each.record.place, each.outcome)
    else:
        with output.open("w", encoding="utf-8", newline="") if output else nullcontext(sys.stdout) as stream:
            WRITERS[form](predictions(), bundle.manifest.traits, stream)

    if len(refused) == len(records):
        raise InklingError(f"Nothing could be scored. {refused[0].outcome}")
    if refused:
        logger.warning("%d of %d rows were refused.", len(refused), len(records))
