"""Each client has one rate limit, shared by the socket and HTTP and by all web processes."""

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

_REDIS_RETRY_SECONDS = 5  # after Redis has failed, so that not every request waits to find that out

_local_limiter = FixedWindowRateLimiter(MemoryStorage())
_retry_redis_at = 0.0


def client_for_address(name: str) -> str:
    """Return the key that an address is limited under. For IPv6 that is its /64, which one household has whole."""
    address = address_of(name)
    if address.version == 4:
        return str(address)
    return str(IPv6Network((int(address), 64), strict=False).network_address)


def client_of(request: HttpRequest) -> str:
    return client_for_address(request.META["REMOTE_ADDR"])


def count_request(client: str, preview: bool = False) -> None:
    """Count a request, and raise an InputError if the client is over its limit. Previews are counted apart."""
    global _retry_redis_at
    limit = settings.INKLING_RATE_LIMIT
    if limit is None:
        return
    if preview:
        limit = type(limit)(PREVIEWS_PER_REQUEST * limit.amount, limit.multiples)
    if settings.REDIS_URL and time.monotonic() > _retry_redis_at:
        try:
            _hit(_redis_limiter(), limit, client)
            return
        except RedisError:
            _retry_redis_at = time.monotonic() + _REDIS_RETRY_SECONDS
    _hit(_local_limiter, limit, client)


@cache
def _redis_limiter() -> FixedWindowRateLimiter:
    return FixedWindowRateLimiter(RedisStorage(settings.REDIS_URL, heartbeat.redis().connection_pool))


def _hit(limiter: FixedWindowRateLimiter, limit: RateLimitItem, client: str) -> None:
    if not limiter.hit(limit, client):
        seconds = max(math.ceil(limiter.get_window_stats(limit, client).reset_time - time.time()), 1)
        message = f"Too many requests have come from your address. Try again in {seconds} seconds."
        raise InputError("rate_limited", message, seconds)
