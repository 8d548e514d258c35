"""The one scorer behind every interface."""

from collections.abc import Sequence

from .bundle import Bundle
from .engine import Engine
from .ensemble import Ensemble
from .reading import Reading
from .results import Result
from .validation import Entry


class Scorer:
    def __init__(self, bundle: Bundle, engine: Engine) -> None:
        self.bundle, self.manifest = bundle, bundle.manifest
        self.ensemble = Ensemble(bundle, engine)

    @classmethod
    def on_cpu(cls, bundle: Bundle, threads: int = 0, lanes: int = 1) -> "Scorer":
        """Reads a passage on this many threads, or on every core. So many `lanes` may share them."""
        from .graph import cores  # imported late: much that names a Scorer makes none
        from .graph_cache import open_graph

        return cls(bundle, open_graph(bundle, threads or cores(), lanes))

    def begin(self, entries: Sequence[Entry], contrast: bool = False) -> Reading:
        """`entries` are one text, or several by one author."""
        return Reading(self.bundle, self.ensemble, entries, contrast)

    def finish(self, readings: Sequence[Reading]) -> None:
        """Read all of these new readings' passages, which an engine may do in batches."""
        states = self.ensemble.engine.read([passage for reading in readings for passage in reading.passages])
        for reading in readings:
            reading.take_all(states)

    def score(self, entries: Sequence[Entry], contrast: bool = False) -> Result:
        reading = self.begin(entries, contrast)
        self.finish([reading])
        return reading.result()
