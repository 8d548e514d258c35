"""A visitor is a browser, told apart from others by a random cookie. Only the cookie's hash is stored."""

import hashlib
import secrets
from collections.abc import Mapping

from django.http import HttpRequest, HttpResponse
from django.utils.deprecation import MiddlewareMixin

COOKIE = "inkling_visitor"
SEEN_COOKIE = "inkling_seen"  # `static/home.js` sets it too
_YEAR_SECONDS = 365 * 86400


def id_of(cookies: Mapping[str, str]) -> str:
    """Return the visitor's id, which is empty for a client with no cookie."""
    cookie = cookies.get(COOKIE)
    if not cookie:
        return ""
    return hashlib.sha256(cookie.encode()).hexdigest()


def id_for_queries(request: HttpRequest) -> str:
    """Return the id by which to look up the visitor's rows. With no cookie, it is one that matches none.

    The empty id would match the rows of every client that had no cookie.
    """
    return id_of(request.COOKIES) or "nobody"


def mark_seen(request: HttpRequest, response: HttpResponse) -> HttpResponse:
    """Record that this browser has shown a prediction, which may sway later answers to a questionnaire."""
    response.set_cookie(SEEN_COOKIE, "1", _YEAR_SECONDS, secure=request.is_secure(), samesite="Lax")
    return response


def forget(response: HttpResponse) -> HttpResponse:
    for name in (COOKIE, SEEN_COOKIE):
        response.delete_cookie(name)
    return response


class VisitorMiddleware(MiddlewareMixin):
    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        if request.resolver_match and request.resolver_match.app_name == "pages":
            response["Cache-Control"] = "no-store"
            # Another site's POST comes without the cookie, and must not replace it. A visit renews it.
            if request.method == "GET":
                value = request.COOKIES.get(COOKIE) or secrets.token_urlsafe()
                response.set_cookie(
                    COOKIE, value, _YEAR_SECONDS, secure=request.is_secure(), httponly=True, samesite="Lax"
                )
        return response
