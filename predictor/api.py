"""The HTTP API. `docs/api.md` describes it."""

import asyncio
from contextlib import suppress
from typing import Any

from channels.layers import get_channel_layer
from django.core.exceptions import RequestDataTooBig, ValidationError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils.decorators import method_decorator
from django.views import View
from django.views.decorators.csrf import csrf_exempt

from . import intake, notices
from .models import Submission
from .scoring.errors import InputError
from .scoring.validation import MAX_CHARACTERS

WAIT_SECONDS = 10

_STATUS = {"foreign_origin": 403, "not_found": 404, "method_not_allowed": 405, "storage_failed": 503}


# No cookie grants anything here, so the check of the origin stands in for a CSRF token.
@method_decorator(csrf_exempt, name="dispatch")
class Endpoint(View):
    async def dispatch(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:  # type: ignore[override]
        response: HttpResponse
        try:
            if not intake.is_own_origin(request.headers.get("Origin"), request.get_host()):
                raise InputError("foreign_origin", "Pages of other sites may not call this API.")
            response = await super().dispatch(request, *args, **kwargs)  # type: ignore[misc]
        except InputError as error:
            response = JsonResponse({"error": error.as_json()}, status=_STATUS.get(error.code, 400))
        response["Cache-Control"] = "no-store"
        return response

    def http_method_not_allowed(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        allowed = [method.upper() for method in ("get", "post", "delete") if hasattr(self, method)]
        raise InputError("method_not_allowed", f"This address takes {' and '.join(allowed)}.")


class Predictions(Endpoint):
    async def post(self, request: HttpRequest) -> HttpResponse:
        try:
            message = intake.parse_message(request.body)
        except RequestDataTooBig:
            raise InputError(
                "too_long", f"The request is too big. A text may have {MAX_CHARACTERS:,} characters."
            ) from None
        submission = await intake.draft(message)
        layer = get_channel_layer()
        channel = await layer.new_channel()
        await notices.subscribe(submission.id, channel)
        try:
            await intake.accept(submission)
            with suppress(TimeoutError):
                async with asyncio.timeout(WAIT_SECONDS):
                    while (await layer.receive(channel))["partial"]:
                        pass
        finally:
            await notices.unsubscribe(submission.id, channel)
        row = await _find(str(submission.id))
        return JsonResponse(row.as_json(), status={"pending": 202, "done": 200, "failed": 500}[row.status])


class Prediction(Endpoint):
    async def get(self, request: HttpRequest, key: str) -> HttpResponse:
        return JsonResponse((await _find(key)).as_json())

    async def delete(self, request: HttpRequest, key: str) -> HttpResponse:
        await (await _find(key)).adelete()
        return HttpResponse(status=204)


async def _find(key: str) -> Submission:
    try:
        return await Submission.objects.defer("text").aget(id=key)
    except (Submission.DoesNotExist, ValidationError):
        raise intake.not_found() from None
