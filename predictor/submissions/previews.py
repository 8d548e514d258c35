"""Previews are scores that follow the typing. Their texts go to a worker over the channel layer and reach no disk."""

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
_TIMEOUT_SECONDS = 30

Scores = dict[str, TraitScore]


class Previews:
    """Each socket has one preview at a time. A newer message replaces an unanswered one, which gets no reply."""

    def __init__(self, client: str, reply: Callable[[dict[str, Any], Scores | InputError], Awaitable[None]]) -> None:
        self._client = client
        self._reply = reply
        self._task: asyncio.Task[None] | None = None
        self._next_at = 0.0

    def replace(self, message: dict[str, Any] | None) -> None:
        """Cancel the current preview, and start one for the message if there is one."""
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
            outcome = backlog.busy_error()
        await self._reply(message, outcome)

    async def _score(self, message: dict[str, Any]) -> Scores:
        _, entries = await intake.validate_message(message, lambda: throttle.count_request(self._client, preview=True))
        workers = await asyncio.to_thread(heartbeat.usable_workers)
        if not workers:
            raise backlog.busy_error()
        key = uuid.uuid4()
        channel = channel_of(random.choice(workers))
        fields = [(entry.text, entry.demographics) for entry in entries]
        with waiting.subscription(key, stored=False) as updates:
            try:
                await notices.send(channel, {"id": key.hex, "entries": fields})
                payload: Any = await asyncio.wait_for(updates.get(), _TIMEOUT_SECONDS)
            except (asyncio.CancelledError, TimeoutError):
                await notices.send(channel, {"id": key.hex})
                raise
        if "error" in payload:
            raise InputError(**payload["error"])
        return dict(payload["scores"])
