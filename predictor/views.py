import secrets
from typing import Any

import numpy as np
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from . import site_model, worker
from .intake import VISITOR_COOKIE
from .samples import SAMPLES
from .scoring import demographics, validation
from .scoring.traits import TRAITS, Scale


@require_safe
@never_cache
def index(request: HttpRequest) -> HttpResponse:
    bundle = site_model.bundle()
    scales = [_scale(key, scale) for key, scale in bundle.manifest.traits.items()]
    context = {
        "version": bundle.version,
        "scales": scales,
        "fields": [_field(name) for name in demographics.FIELDS if name in bundle.manifest.fields],
        "samples": SAMPLES,
        "min_words": validation.MIN_WORDS,
        "max_characters": validation.MAX_CHARACTERS,
    }
    response = render(request, "index.html", context)
    if VISITOR_COOKIE not in request.COOKIES:  # it lets a new socket collect what a lost one was waiting for
        response.set_cookie(VISITOR_COOKIE, secrets.token_urlsafe(), httponly=True, samesite="Lax")
    return response


def _scale(key: str, scale: Scale) -> dict[str, Any]:
    span = scale.high - scale.low
    ticks = np.linspace(scale.low, scale.high, int(span) + 1 if span in range(2, 11) else 5)
    return {"key": key, "trait": TRAITS[key], "scale": scale, "ticks": [f"{tick:g}" for tick in ticks]}


def _field(name: str) -> dict[str, Any]:
    label = {"age": "Age in years", "income": "Income, US$ a year"}.get(name, name.capitalize())
    return {"name": name, "label": label, "categories": demographics.CATEGORIES.get(name)}


@require_safe
@never_cache
def ready(request: HttpRequest) -> HttpResponse:
    is_ready = worker.is_running()
    return HttpResponse("ready" if is_ready else "no worker", "text/plain", status=200 if is_ready else 503)
