"""`predict`: records in, a results file out."""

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
    """Raises only if a file cannot be read, or no record could be scored."""
    traits = bundle.manifest.traits
    if form == "wassa" and not (output and wassa.tracks_of(traits)):
        raise InklingError("--format wassa needs --output FOLDER, and a model with all traits of PER or of IRI.")
    count = sum(1 for _ in records())  # which also finds a file's faults before anything is written
    predictor = Predictor(bundle, count, options)
    refused, last_refusal = 0, ""

    def predictions() -> Iterator[Prediction]:
        nonlocal refused, last_refusal
        for each in predictor.predict(records()):
            if isinstance(each.outcome, InputError):
                refused, last_refusal = refused + 1, str(each.outcome)
                if form == "wassa":
                    logger.warning(
                        "Warning: %s was refused and got the training mean. %s", each.record.place, each.outcome
                    )
            yield each

    if form == "wassa" and output:
        wassa.write_submission((each.scores(traits) for each in predictions()), traits, output)
    else:
        with output.open("w", encoding="utf-8", newline="") if output else nullcontext(sys.stdout) as stream:
            WRITERS[form](predictions(), traits, options, stream)

    if refused == count:
        raise InklingError(f"Nothing could be scored. {last_refusal}")
    if refused:
        logger.warning("%d of %d rows were refused.", refused, count)
