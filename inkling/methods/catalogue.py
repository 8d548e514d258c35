"""Finds the code for the method that a recipe or a bundle names."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module

from ..core.errors import InklingError
from ..scoring.bundle import Bundle
from ..scoring.scorer import Scorer
from .method import Method

# Each method's module and class. They are imported only when asked for, because some need optional packages.
_METHODS = {
    "cues": (".cues", "Cues"),
    "cnn": (".cnn", "Cnn"),
    "probe": (".probe", "Probe"),
    "behaviour": (".behaviour", "Behaviour"),
}
_RESEARCH_PACKAGES = ("c50py", "empath", "gensim", "textblob")


@contextmanager
def needing_research_extra() -> Iterator[None]:
    """Turn the failed import of an optional package into an error that says what to install."""
    try:
        yield
    except ModuleNotFoundError as error:
        package = (error.name or "").partition(".")[0]
        if package not in _RESEARCH_PACKAGES:
            raise
        raise InklingError(
            f"This method needs {error.name}, from Inkling's research extra. "
            "In its folder, run: pip install -r requirements-research.txt"
        ) from None


def method_named(name: str) -> type[Method]:
    module_name, class_name = _METHODS[name]
    with needing_research_extra():
        module = import_module(module_name, __package__)
    method_class: type[Method] = getattr(module, class_name)
    return method_class


def open_scorer(bundle: Bundle, threads: int = 0, callers: int = 1) -> Scorer:
    if bundle.manifest.method == "ensemble":
        from ..engines.cpu import cpu_scorer

        return cpu_scorer(bundle, threads, callers)
    from .scorer import MethodScorer

    return MethodScorer(bundle, method_named(bundle.manifest.method))
