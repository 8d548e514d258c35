"""Scores that follow the typing. Their texts go to a worker over the channel layer, and reach no disk."""

import asyncio
import random
import uuid
from collections.abc import Awaitable, Callable
from typing import Any

from redis import RedisError

from inkling.core.errors import InputError
from inkling.core.results import TraitScore

from ..guards import throttle
from ..shared import backlog, notices
from ..worker import heartbeat
from ..worker.preview import channel_of
from . import intake, waiting

PAUSE_SECONDS = 0.1  # between one socket's previews
_PATIENCE_SECONDS = 30

Scores = dict[str, TraitScore]


class Previews:
    """One socket's. A newer message replaces any that is waiting or being read, which then gets no reply."""

    def __init__(self, client: str, reply: Callable[[dict[str, Any], Scores | InputError], Awaitable[None]]) -> None:
        self._client, self._reply = client, reply
        self._task: asyncio.Task[None] | None = None
        self._next_at = 0.0

    def offer(self, message: dict[str, Any] | None) -> None:
        """None withdraws them all."""
        if self._task:
            self._task.cancel()
        self._task = asyncio.create_task(self._answer(message)) if message else None

    async def _answer(self, message: dict[str, Any]) -> None:
        clock = asyncio.get_running_loop().time
        await asyncio.sleep(self._next_at - clock())
        self._next_at = clock() + PAUSE_SECONDS
        try:
            outcome: Scores | InputError = await self._score(message)
        except InputError as error:
            outcome = error
        except (TimeoutError, RedisError):
            outcome = backlog.busy()
        await self._reply(message, outcome)

    async def _score(self, message: dict[str, Any]) -> Scores:
        _, entries = await intake.check(message, lambda: throttle.spend(self._client, preview=True))
        if not (workers := await asyncio.to_thread(heartbeat.able)):
            raise backlog.busy()
        key, channel = uuid.uuid4(), channel_of(random.choice(workers))
        with waiting.following(key, stored=False) as updates:
            try:
                await notices.send(channel, {"id": key.hex, "entries": [(e.text, e.demographics) for e in entries]})
                news: Any = await asyncio.wait_for(updates.get(), _PATIENCE_SECONDS)
            except (asyncio.CancelledError, TimeoutError):
                await notices.send(channel, {"id": key.hex})
                raise
        if "error" in news:
            raise InputError(**news["error"])
        return dict(news["scores"])
