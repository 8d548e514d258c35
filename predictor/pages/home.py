"""The page with the text box. Its script uses the websocket; without scripts, the form posts here."""

import asyncio
import secrets
from typing import Any

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods, require_POST

from inkling.core import demographics, validation
from inkling.core.errors import InputError
from inkling.files.documents import DOCUMENTS

from ..guards import throttle
from ..guards.api import refusal, status_of
from ..models import Submission
from ..shared import site_model, uploads, visitors
from ..shared.samples import SAMPLES
from ..submissions import intake
from . import panel


@require_http_methods(["GET", "HEAD", "POST"])
async def home(request: HttpRequest, study: bool = False) -> HttpResponse:
    text, error = request.POST.get("text", ""), None
    if request.method == "POST":
        try:
            if "document" in request.FILES:  # it is shown before it is scored, as with scripts
                text = f"{text}\n\n{await asyncio.to_thread(_text_of, request)}".strip()
            elif sample := SAMPLES.get(request.POST.get("sample", "")):
                text = f"{text}\n\n{sample}".strip()
            else:
                return await _submit(request, text)
        except InputError as refused:
            error = refused
    fields = site_model.bundle().manifest.fields
    context = {
        **panel.blank(),
        "study": study,
        "text": text,
        "error": error,
        "request_id": secrets.token_urlsafe(8),
        "fields": [_field(name, request.POST.get(name, "")) for name in demographics.FIELDS if name in fields],
        "samples": SAMPLES,
        "documents": ",".join(DOCUMENTS),
        "min_words": validation.MIN_WORDS,
        "max_characters": validation.MAX_CHARACTERS,
    }
    return render(request, "index.html", context, status=status_of(error))


async def _submit(request: HttpRequest, text: str) -> HttpResponse:
    given = {name: request.POST.get(name) for name in demographics.FIELDS}
    visitor, request_id = visitors.of(request.COOKIES), request.POST.get("request_id")
    message = {"text": text, "demographics": given, "demographic_effect": True}
    sender = (visitor, request_id) if visitor else None
    submission = await intake.draft(message, Submission.Source.PAGE, throttle.client_of(request), visitor, sender)
    await intake.accept_and_wait(submission)
    return redirect("pages:result", submission.id)


def _field(name: str, value: str) -> dict[str, Any]:
    label = {"age": "Age in years", "income": "Income, US$ a year"}.get(name, name.capitalize())
    return {"name": name, "label": label, "value": value, "categories": demographics.CATEGORIES.get(name)}


def _text_of(request: HttpRequest) -> str:
    throttle.spend(throttle.client_of(request))
    return uploads.text_of(request.FILES.get("document"))


@require_POST
def document(request: HttpRequest) -> HttpResponse:
    """A dropped document's text. Nothing is kept."""
    try:
        return JsonResponse({"text": _text_of(request)})
    except InputError as error:
        return refusal(error)
