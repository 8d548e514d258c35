"""Telling browsers apart, by a random cookie. Only its hash is stored."""

import hashlib
import secrets
from collections.abc import Mapping

from django.http import HttpRequest, HttpResponse
from django.utils.deprecation import MiddlewareMixin

COOKIE = "inkling_visitor"
SEEN = "inkling_seen"  # this browser has shown a prediction; the page's script sets it too
_YEAR = 365 * 86400


def of(cookies: Mapping[str, str]) -> str:
    """Empty for a caller with no cookie, who has no history."""
    return hashlib.sha256(cookies[COOKIE].encode()).hexdigest() if cookies.get(COOKIE) else ""


def mark_seen(request: HttpRequest, response: HttpResponse) -> HttpResponse:
    response.set_cookie(SEEN, "1", _YEAR, secure=request.is_secure(), samesite="Lax")
    return response


def forget(response: HttpResponse) -> HttpResponse:
    for name in (COOKIE, SEEN):
        response.delete_cookie(name)
    return response


class VisitorMiddleware(MiddlewareMixin):
    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        if request.resolver_match and request.resolver_match.app_name == "pages":
            response["Cache-Control"] = "no-store"
            # Another site's POST comes without the cookie, and must not replace it. A visit renews it.
            if request.method == "GET":
                value = request.COOKIES.get(COOKIE) or secrets.token_urlsafe()
                response.set_cookie(COOKIE, value, _YEAR, secure=request.is_secure(), httponly=True, samesite="Lax")
        return response
