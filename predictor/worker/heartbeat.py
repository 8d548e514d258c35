"""Which workers are alive. Each says so to Redis every few seconds, by Redis's own clock."""

from functools import cache
from typing import Any

from django.conf import settings
from redis import Redis

from ..shared import site_model
from . import claims, scheduler

DEAD_AFTER_SECONDS = 10

_KEY = "inkling.workers"


@cache
def redis() -> Any:
    return Redis.from_url(settings.REDIS_URL, decode_responses=True, **settings.REDIS_OPTIONS)


def workers() -> dict[str, str]:
    """Each one's model, by its name."""
    if not settings.REDIS_URL:
        return {claims.WORKER: site_model.bundle().version} if scheduler.is_running() else {}
    (now, _), seen = redis().pipeline(False).time().zrange(_KEY, 0, -1, withscores=True).execute()
    return dict(entry.split(" ", 1) for entry, at in seen if at > now - DEAD_AFTER_SECONDS)


def able() -> list[str]:
    """Those that have this process's model."""
    return [name for name, model in workers().items() if model == site_model.bundle().version]


def beat() -> None:
    now, _ = redis().time()
    redis().pipeline(False).zadd(_KEY, {_entry(): now}).zremrangebyscore(_KEY, 0, now - DEAD_AFTER_SECONDS).execute()


def leave() -> None:
    redis().zrem(_KEY, _entry())


def is_first(duty: str, seconds: float) -> bool:
    """True for one worker in each such period."""
    return bool(redis().set(f"inkling.{duty}", claims.WORKER, nx=True, px=round(1000 * seconds)))


def _entry() -> str:
    return f"{claims.WORKER} {site_model.bundle().version}"
