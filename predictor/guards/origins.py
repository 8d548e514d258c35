"""Keeping other sites' pages out."""

from django.conf import settings
from django.http.request import split_domain_port, validate_host


def is_own(origin: str | None, host: str) -> bool:
    """A program that is no browser sends no origin."""
    known_host = validate_host(split_domain_port(host)[0], settings.ALLOWED_HOSTS)
    scheme, _, sender = (origin or "").lower().partition("://")
    return known_host and (
        origin is None or (sender == host.lower() and (scheme == "https" or not settings.INKLING_HTTPS))
    )
