"""Pages answer 503 while the database is unreachable, locked or full."""

from django import db
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.deprecation import MiddlewareMixin

from ..shared import database


class OutageMiddleware(MiddlewareMixin):
    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if isinstance(error, db.Error):
            return render(request, "503.html", {"error": database.storage_error(error)}, status=503)
        return None
