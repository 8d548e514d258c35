"""The model that this process serves."""

from functools import cache

from django.conf import settings

from .methods.catalogue import open_scorer
from .samples import SAMPLES
from .scoring.bundle import Bundle
from .scoring.errors import BundleError
from .scoring.scorer import Scorer
from .scoring.validation import validate


@cache
def bundle() -> Bundle:
    opened = Bundle.open(settings.INKLING_MODEL)
    if columns := ", ".join(opened.manifest.columns):
        raise BundleError(
            f"A site has only texts, but the model in {opened.folder} also needs: {columns}. Use `predict`."
        )
    return opened


def scorer(threads: int, lanes: int) -> Scorer:
    print("Loading the model...", flush=True)
    loaded = open_scorer(bundle(), threads, lanes)
    # The first reading is slow, and proves that the model works.
    loaded.score([validate(next(iter(SAMPLES.values())), None, ())])
    return loaded
