"""The model that this process serves."""

from functools import cache

from django.conf import settings

from .samples import SAMPLES
from .scoring.bundle import Bundle
from .scoring.scorer import Scorer
from .scoring.validation import validate


@cache
def bundle() -> Bundle:
    return Bundle.open(settings.INKLING_MODEL)


def scorer(threads: int, lanes: int) -> Scorer:
    print("Loading the model...", flush=True)
    loaded = Scorer.on_cpu(bundle(), threads, lanes)
    # The first reading is slow, and proves that the model works.
    loaded.score([validate(next(iter(SAMPLES.values())), None, ())])
    return loaded
