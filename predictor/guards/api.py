"""Every address of the HTTP API has the same error format and the same origin check."""

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils.deprecation import MiddlewareMixin

from inkling.core.errors import InputError

from ..shared import metrics
from . import origins

_PREFIX = "/api/"
_STATUS_BY_CODE = {
    "foreign_origin": 403,
    "not_found": 404,
    "method_not_allowed": 405,
    "not_finished": 409,
    "file_too_big": 413,
    "body_too_big": 413,
    "rate_limited": 429,
    "busy": 503,
    "storage_failed": 503,
}


def status_of(error: InputError | None) -> int:
    return _STATUS_BY_CODE.get(error.code, 400) if error else 200


def error_response(error: InputError) -> HttpResponse:
    metrics.REFUSED.labels(error.code).inc()
    headers = {"Retry-After": str(error.retry_after)} if error.retry_after else {}
    return JsonResponse({"error": error.as_json()}, status=status_of(error), headers=headers)


class ApiMiddleware(MiddlewareMixin):
    def process_request(self, request: HttpRequest) -> HttpResponse | None:
        """Refuse other sites' pages. No cookie grants anything here, so this stands in for a CSRF token."""
        if not request.path.startswith(_PREFIX):
            return None
        if origins.is_same_origin(request.headers.get("Origin"), request.get_host()):
            return None
        return error_response(InputError("foreign_origin", "Pages of other sites may not call this API."))

    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        if request.path.startswith(_PREFIX):
            if response.status_code == 405:
                allowed = response["Allow"]
                response = error_response(InputError("method_not_allowed", f"This address takes {allowed}."))
                response["Allow"] = allowed
            elif response.status_code == 404 and not request.resolver_match:
                response = error_response(InputError("not_found", "The API has no such address."))
            response["Cache-Control"] = "no-store"
        return response
