"""The `predict` workflow scores records and writes the results to a file or to standard output."""

import logging
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import nullcontext
from pathlib import Path

from ..core.errors import InklingError, InputError
from ..files import wassa
from ..files.records import Record
from ..scoring.bundle import Bundle
from .predictions import Options, Prediction, Predictor
from .result_files import WRITERS

logger = logging.getLogger(__name__)

FORMATS = (*WRITERS, "wassa")


def run(
    bundle: Bundle, records: Callable[[], Iterable[Record]], options: Options, form: str, output: Path | None
) -> None:
    """Write the results in the format `form`. A refused record is an error only if all of them are refused.

    `records` is called twice, to count them and then to score them, so that they need not fit in memory.
    """
    traits = bundle.manifest.traits
    if form == "wassa" and not (output and wassa.tracks_of(traits)):
        raise InklingError("--format wassa needs --output FOLDER, and a model with all traits of PER or of IRI.")
    count = sum(1 for _ in records())  # which also finds a file's faults before anything is written
    predictor = Predictor(bundle, count, options)
    refused, last_refusal = 0, ""

    def predictions() -> Iterator[Prediction]:
        nonlocal refused, last_refusal
        for prediction in predictor.predict(records()):
            if isinstance(prediction.outcome, InputError):
                refused += 1
                last_refusal = str(prediction.outcome)
                if form == "wassa":  # whose files have no place for an error
                    logger.warning(
                        "Warning: %s was refused and got the training mean. %s", prediction.record.place, last_refusal
                    )
            yield prediction

    if form == "wassa" and output:
        wassa.write_submission((prediction.scores(traits) for prediction in predictions()), traits, output)
    else:
        with output.open("w", encoding="utf-8", newline="") if output else nullcontext(sys.stdout) as stream:
            WRITERS[form](predictions(), traits, options, stream)

    if refused == count:
        raise InklingError(f"Nothing could be scored. {last_refusal}")
    if refused:
        logger.warning("%d of %d rows were refused.", refused, count)
