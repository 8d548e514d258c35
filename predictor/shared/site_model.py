"""A process serves one model, the bundle that INKLING_MODEL names."""

from functools import cache

from django.conf import settings

from inkling.core.errors import BundleError
from inkling.core.validation import validate
from inkling.methods.catalogue import open_scorer
from inkling.scoring.bundle import Bundle
from inkling.scoring.scorer import Scorer

from .samples import SAMPLES


@cache
def bundle() -> Bundle:
    opened = Bundle.open(settings.INKLING_MODEL)
    if columns := ", ".join(opened.manifest.columns):
        raise BundleError(
            f"A site has only texts, but the model in {opened.folder} also needs: {columns}. Use `predict`."
        )
    return opened


def scorer(threads: int, concurrency: int) -> Scorer:
    """Load the model to use `threads` cores, with up to `concurrency` texts being scored at once."""
    print("Loading the model...", flush=True)
    loaded = open_scorer(bundle(), threads, concurrency)
    # Scoring a sample warms the model up, and proves that it works.
    loaded.score([validate(next(iter(SAMPLES.values())), None, ())])
    return loaded
