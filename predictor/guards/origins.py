"""The origin check keeps other sites' pages away from the API and the websocket."""

from django.conf import settings
from django.http.request import split_domain_port, validate_host


def is_same_origin(origin: str | None, host: str) -> bool:
    """Return whether a request to an allowed host comes from this site's pages, or from no page at all."""
    domain, _ = split_domain_port(host)
    if not validate_host(domain, settings.ALLOWED_HOSTS):
        return False
    if origin is None:  # only browsers send one
        return True
    scheme, _, origin_host = origin.lower().partition("://")
    if settings.INKLING_HTTPS and scheme != "https":
        return False
    return origin_host == host.lower()
