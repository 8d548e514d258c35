"""Every worker tells Redis every few seconds that it is alive. The times are Redis's, as hosts' clocks may differ."""

from functools import cache
from typing import Any

from django.conf import settings
from redis import Redis

from ..shared import site_model
from . import claims
from .scheduler import scheduler

DEAD_AFTER_SECONDS = 10

_KEY = "inkling.workers"


@cache
def redis() -> Any:
    return Redis.from_url(settings.REDIS_URL, decode_responses=True, **settings.REDIS_OPTIONS)


def workers() -> dict[str, str]:
    """Return the model version of each live worker, by the worker's name."""
    if not settings.REDIS_URL:
        return {claims.WORKER: site_model.bundle().version} if scheduler.is_running() else {}
    pipeline = redis().pipeline(transaction=False)
    pipeline.time()
    pipeline.zrange(_KEY, 0, -1, withscores=True)
    (now, _), heartbeats = pipeline.execute()
    return dict(entry.split(" ", 1) for entry, last_seen in heartbeats if last_seen > now - DEAD_AFTER_SECONDS)


def usable_workers() -> list[str]:
    """Return the names of the live workers that have the same model as this process."""
    return [name for name, model in workers().items() if model == site_model.bundle().version]


def beat() -> None:
    now, _ = redis().time()
    pipeline = redis().pipeline(transaction=False)
    pipeline.zadd(_KEY, {_entry(): now})
    pipeline.zremrangebyscore(_KEY, 0, now - DEAD_AFTER_SECONDS)
    pipeline.execute()


def leave() -> None:
    redis().zrem(_KEY, _entry())


def acquire_lease(name: str, seconds: float) -> bool:
    """Return true for the first worker that asks, and false for all until the lease expires."""
    return bool(redis().set(f"inkling.{name}", claims.WORKER, nx=True, px=round(1000 * seconds)))


def _entry() -> str:
    return f"{claims.WORKER} {site_model.bundle().version}"
