"""The home page has the text box. Its script uses the websocket; without scripts, the form posts here."""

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
from ..guards.api import error_response, status_of
from ..models import Submission
from ..shared import site_model, uploads, visitors
from ..shared.samples import SAMPLES
from ..submissions import intake
from . import panel


@require_http_methods(["GET", "HEAD", "POST"])
async def home(request: HttpRequest, study: bool = False) -> HttpResponse:
    text = request.POST.get("text", "")
    error = None
    if request.method == "POST":
        try:
            if "document" in request.FILES:  # it is shown before it is scored, as with scripts
                document_text = await asyncio.to_thread(_document_text, request)
                text = f"{text}\n\n{document_text}".strip()
            elif sample := SAMPLES.get(request.POST.get("sample", "")):
                text = f"{text}\n\n{sample}".strip()
            else:
                return await _submit(request, text)
        except InputError as refusal:
            error = refusal
    fields = site_model.bundle().manifest.fields
    context = {
        **panel.scores_context(),
        "study": study,
        "text": text,
        "error": error,
        "request_id": secrets.token_urlsafe(8),
        "fields": [_field_context(name, request.POST.get(name, "")) for name in demographics.FIELDS if name in fields],
        "samples": SAMPLES,
        "document_suffixes": ",".join(DOCUMENTS),
        "min_words": validation.MIN_WORDS,
        "max_characters": validation.MAX_CHARACTERS,
    }
    return render(request, "index.html", context, status=status_of(error))


async def _submit(request: HttpRequest, text: str) -> HttpResponse:
    given_demographics = {name: request.POST.get(name) for name in demographics.FIELDS}
    visitor = visitors.id_of(request.COOKIES)
    request_id = request.POST.get("request_id")
    message = {"text": text, "demographics": given_demographics, "demographic_effect": True}
    sender = (visitor, request_id) if visitor else None
    submission = await intake.build_submission(
        message, Submission.Source.PAGE, throttle.client_of(request), visitor, sender
    )
    await intake.accept_and_wait(submission)
    return redirect("pages:result", submission.id)


def _field_context(name: str, value: str) -> dict[str, Any]:
    label = {"age": "Age in years", "income": "Income, US$ a year"}.get(name, name.capitalize())
    return {"name": name, "label": label, "value": value, "categories": demographics.CATEGORIES.get(name)}


def _document_text(request: HttpRequest) -> str:
    throttle.count_request(throttle.client_of(request))
    return uploads.text_of(request.FILES.get("document"))


@require_POST
def document(request: HttpRequest) -> HttpResponse:
    """Answer with the text of a dropped document. Nothing is stored."""
    try:
        return JsonResponse({"text": _document_text(request)})
    except InputError as error:
        return error_response(error)
