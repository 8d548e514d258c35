"""Scoring on the CPU, which needs no PyTorch once the bundle's graph has been built."""

from ..scoring.bundle import Bundle
from ..scoring.scorer import EnsembleScorer
from .graph import cores
from .graph_cache import open_graph


def cpu_scorer(bundle: Bundle, threads: int = 0, callers: int = 1) -> EnsembleScorer:
    """It reads a passage on this many threads, or on every core. Up to so many `callers` may share them at once."""
    return EnsembleScorer(bundle, open_graph(bundle, threads or cores(), callers))
