"""One rate limit for each client, over the socket and HTTP together, and over all web processes."""

import math
import time
from functools import cache
from ipaddress import IPv6Network

from django.conf import settings
from django.http import HttpRequest
from limits import RateLimitItem
from limits.storage import MemoryStorage, RedisStorage
from limits.strategies import FixedWindowRateLimiter
from redis import RedisError

from inkling.core.errors import InputError

from ..worker import heartbeat
from .proxies import address_of

PREVIEWS_PER_REQUEST = 10

_REST_SECONDS = 5  # after Redis has failed, so that not every request waits to find that out

_local = FixedWindowRateLimiter(MemoryStorage())
_redis_from = 0.0


def client_at(name: str) -> str:
    """With IPv6, one household has a whole /64."""
    address = address_of(name)
    return str(address if address.version == 4 else IPv6Network((int(address), 64), strict=False).network_address)


def client_of(request: HttpRequest) -> str:
    return client_at(request.META["REMOTE_ADDR"])


def spend(client: str, preview: bool = False) -> None:
    global _redis_from
    if (limit := settings.INKLING_RATE_LIMIT) is None:
        return
    if preview:
        limit = type(limit)(PREVIEWS_PER_REQUEST * limit.amount, limit.multiples)
    if settings.REDIS_URL and time.monotonic() > _redis_from:
        try:
            _spend(_shared(), limit, client)
            return
        except RedisError:
            _redis_from = time.monotonic() + _REST_SECONDS
    _spend(_local, limit, client)


@cache
def _shared() -> FixedWindowRateLimiter:
    return FixedWindowRateLimiter(RedisStorage(settings.REDIS_URL, heartbeat.redis().connection_pool))


def _spend(limiter: FixedWindowRateLimiter, limit: RateLimitItem, client: str) -> None:
    """Each limit has a count of its own."""
    if not limiter.hit(limit, client):
        seconds = max(math.ceil(limiter.get_window_stats(limit, client).reset_time - time.time()), 1)
        message = f"Too many requests have come from your address. Try again in {seconds} seconds."
        raise InputError("rate_limited", message, seconds)
