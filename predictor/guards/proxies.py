"""A request's real client is read from forwarded headers, but only when they come from one of INKLING_PROXIES."""

from contextlib import suppress
from ipaddress import IPv4Address, IPv6Address, ip_address
from typing import Any

from django.conf import settings


def address_of(name: str) -> IPv4Address | IPv6Address:
    address = ip_address(name.strip())
    return getattr(address, "ipv4_mapped", None) or address


def _is_proxy(name: str) -> bool:
    return any(address_of(name) in network for network in settings.INKLING_PROXIES)


def client_behind(peer: str, forwarded_for: str) -> str:
    """Return the nearest address that is not a trusted proxy.

    Each proxy appends the address that it saw, so the header is read from the right. Anything further left was written
    by the client, and may be forged.
    """
    with suppress(ValueError):
        for name in reversed(forwarded_for.split(",")):
            if not _is_proxy(peer):
                break
            peer = str(address_of(name))
    return peer


class ProxyMiddleware:
    def __init__(self, application: Any) -> None:
        self.application = application

    async def __call__(self, scope: dict[str, Any], receive: Any, send: Any) -> None:
        def header(header_name: bytes) -> str:
            return b",".join(value for name, value in scope["headers"] if name == header_name).decode("latin-1")

        scope = {**scope, "root_path": ""}  # Daphne takes it from a header, whoever sends that
        peer = scope["client"][0]
        if _is_proxy(peer):
            scope["client"] = client_behind(peer, header(b"x-forwarded-for")), 0
            if header(b"x-forwarded-proto").rpartition(",")[2].strip().lower() == "https":
                scope["scheme"] = "https"
        await self.application(scope, receive, send)
