"""The model that this process serves."""

from functools import cache

from django.conf import settings

from .scoring.bundle import Bundle


@cache
def bundle() -> Bundle:
    return Bundle.open(settings.INKLING_MODEL)
