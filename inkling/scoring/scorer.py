"""The one scorer behind every interface."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import cast

from ..core.results import Result
from ..core.validation import Entry, validate
from .bundle import Bundle
from .engine import Engine
from .ensemble import Ensemble
from .ensemble_reading import EnsembleReading
from .reading import Reading


class Scorer(ABC):
    def __init__(self, bundle: Bundle) -> None:
        self.bundle, self.manifest = bundle, bundle.manifest

    def check(self, text: str, given: object, other: dict[str, str]) -> Entry:
        """A table's row, with its demographics and its other columns. Raises `InputError`."""
        return validate(text, given, self.manifest.fields)

    @abstractmethod
    def begin(self, entries: Sequence[Entry], contrast: bool = False) -> Reading:
        """`entries` are one text, or several by one author."""

    def finish(self, readings: Sequence[Reading]) -> None:
        """Read all of these new readings."""
        for reading in readings:
            while not reading.done:
                reading.step()

    def score(self, entries: Sequence[Entry], contrast: bool = False) -> Result:
        reading = self.begin(entries, contrast)
        self.finish([reading])
        return reading.result()


class EnsembleScorer(Scorer):
    def __init__(self, bundle: Bundle, engine: Engine) -> None:
        super().__init__(bundle)
        self.ensemble = Ensemble(bundle, engine)

    def begin(self, entries: Sequence[Entry], contrast: bool = False) -> EnsembleReading:
        return EnsembleReading(self.bundle, self.ensemble, entries, contrast)

    def finish(self, readings: Sequence[Reading]) -> None:
        """An engine may read their passages in batches."""
        ensemble_readings = cast(Sequence[EnsembleReading], readings)
        states = self.ensemble.engine.read([passage for reading in ensemble_readings for passage in reading.passages])
        for reading in ensemble_readings:
            reading.take_all(states)
