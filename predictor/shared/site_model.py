"""The model that this process serves."""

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


def scorer(threads: int, lanes: int) -> Scorer:
    print("Loading the model...", flush=True)
    loaded = open_scorer(bundle(), threads, lanes)
    # The first reading is slow, and proves that the model works.
    loaded.score([validate(next(iter(SAMPLES.values())), None, ())])
    return loaded
