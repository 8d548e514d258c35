"""`docs/api.md` describes this HTTP API. The views' names and docstrings are published at `/api/v1/docs`."""

from typing import Any, TypeVar
from uuid import UUID

from django import db
from django.core.exceptions import ObjectDoesNotExist, RequestDataTooBig
from django.db.models import Model
from django.http import HttpRequest, HttpResponse, JsonResponse
from ninja import File, Form, NinjaAPI, Swagger, UploadedFile
from ninja.errors import HttpError, ValidationError

from inkling.core.errors import InputError
from inkling.core.traits import TRAITS
from inkling.core.validation import MAX_CHARACTERS, MIN_WORDS
from inkling.evaluation.stored import CrossValidation
from inkling.files import columns

from ..batches import lifecycle, outcome
from ..guards import throttle
from ..guards.api import error_response
from ..models import Batch, Submission
from ..shared import database, site_model
from ..submissions import downloads, erasure, intake
from . import schemas

Row = TypeVar("Row", bound=Model)

api = NinjaAPI(
    title="Inkling",
    version="1",
    description="Big Five and empathy scores from English text, with how sure each one is.",
    docs=Swagger(settings={"validatorUrl": None}),
    urls_namespace="api",
)


@api.exception_handler(InputError)
def _refused(request: HttpRequest, error: Any) -> HttpResponse:
    return error_response(error)


@api.exception_handler(ValidationError)
@api.exception_handler(HttpError)
def _malformed(request: HttpRequest, error: Any) -> HttpResponse:
    names = ", ".join(str(detail["loc"][-1]) for detail in getattr(error, "errors", []))
    return error_response(InputError("invalid_request", f"Missing or not valid: {names or 'the body'}."))


@api.exception_handler(db.Error)
def _not_stored(request: HttpRequest, error: Any) -> HttpResponse:
    return error_response(database.storage_error(error))


def _find(model: type[Row], key: str) -> Row:
    try:
        return model._default_manager.get(pk=UUID(key))
    except (ValueError, ObjectDoesNotExist):
        raise intake.not_found() from None


@api.post("/predictions", tags=["predictions"], **schemas.responses(schemas.Prediction, 200, 202, body=schemas.Request))
async def predict(request: HttpRequest) -> HttpResponse:
    """Score a text, or several by one author. If that takes over ten seconds, the answer is 202 with the id."""
    try:
        message = intake.parse_message(request.body)
    except RequestDataTooBig:
        cause = f"The request is too big. A text may have {MAX_CHARACTERS:,} characters."
        raise InputError("too_long", cause) from None
    submission = await intake.build_submission(message, Submission.Source.API, throttle.client_of(request))
    body = (await intake.accept_and_wait(submission)).as_json()
    return JsonResponse(body, status={"pending": 202, "done": 200, "failed": 500}[body["status"]])


@api.get("/predictions/{id}", tags=["predictions"], **schemas.responses(schemas.Prediction, 200))
def read_prediction(request: HttpRequest, id: str) -> HttpResponse:
    return JsonResponse(_find(Submission, id).as_json())


@api.delete("/predictions/{id}", tags=["predictions"], **schemas.responses(None, 204))
def delete_prediction(request: HttpRequest, id: str) -> HttpResponse:
    erasure.erase_one(_find(Submission, id))
    return HttpResponse(status=204)


@api.post("/batches", tags=["batches"], **schemas.responses(schemas.Batch, 202))
def start_batch(
    request: HttpRequest,
    file: File[UploadedFile],
    options: Form[schemas.BatchOptions],
    gold: File[UploadedFile] = None,  # type: ignore[assignment]
) -> HttpResponse:
    """Score a csv, tsv, xlsx or jsonl table. `gold` may hold its labels."""
    throttle.count_request(throttle.client_of(request))
    batch = lifecycle.read_draft(file)
    named_columns = intake.parse_message(options.columns or "{}")
    column_indexes = columns.find((batch.table or {})["header"], batch.name, named_columns)
    lifecycle.start(batch, column_indexes, options.by_author, gold)
    return JsonResponse(_find(Batch, str(batch.id)).as_json(), status=202)


@api.get("/batches/{id}", tags=["batches"], **schemas.responses(schemas.Batch, 200))
def read_batch(request: HttpRequest, id: str) -> HttpResponse:
    """Its progress; once it is over, also its distributions and its figures against any labels."""
    batch = _find(Batch, id)
    body = batch.as_json()
    if outcome.has_ended(batch):
        body |= outcome.findings(batch)
    return JsonResponse(body)


@api.get("/batches/{id}/results", tags=["batches"], **schemas.responses(None, 200))
def download_batch(request: HttpRequest, id: str, format: str = "csv") -> HttpResponse:
    """One record for each row, in order, as csv, xlsx, jsonl or wassa (the shared task's zip)."""
    return downloads.attachment(outcome.file_of(_find(Batch, id), format), outcome.FILE_NAMES[format])


@api.post("/batches/{id}/cancel", tags=["batches"], **schemas.responses(schemas.Batch, 200))
def cancel_batch(request: HttpRequest, id: str) -> HttpResponse:
    lifecycle.cancel(_find(Batch, id))
    return JsonResponse(_find(Batch, id).as_json())


@api.delete("/batches/{id}", tags=["batches"], **schemas.responses(None, 204))
def delete_batch(request: HttpRequest, id: str) -> HttpResponse:
    erasure.erase_one(_find(Batch, id))
    return HttpResponse(status=204)


@api.get("/model", tags=["model"], **schemas.responses(schemas.Description, 200))
def describe_model(request: HttpRequest) -> dict[str, Any]:
    """What the loaded model reads and gives, and its cross-validated figures."""
    bundle = site_model.bundle()
    manifest = bundle.manifest
    settings = CrossValidation.of(bundle).settings
    return {
        "model": bundle.version,
        "traits": {key: {"name": TRAITS[key].name, **scale} for key, scale in manifest.scales().items()},
        "fields": manifest.fields,
        "explains": manifest.explains,
        "corpora": manifest.corpora,
        "members": [member.model_dump(include={"name", "kind", "weight"}) for member in manifest.members],
        "limits": {"min_words": MIN_WORDS, "max_characters": MAX_CHARACTERS, "max_rows": lifecycle.MAX_ROWS},
        "figures": {setting.title: setting.figures for setting in settings},
    }
