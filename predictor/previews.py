"""Scores that follow the typing. Their texts live in memory alone."""

import asyncio
import uuid
from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from typing import Any

from . import failures, intake, worker
from .scoring.errors import InputError
from .scoring.reading import Reading
from .scoring.results import TraitScore
from .scoring.scorer import Scorer
from .scoring.validation import Entry

PAUSE_SECONDS = 0.1  # between one socket's previews

Scores = dict[str, TraitScore]


class _Preview:
    def __init__(self, entries: list[Entry]) -> None:
        self.key, self._entries = uuid.uuid4(), entries
        self.scores: Future[Scores | InputError | None] = Future()
        self.wanted = True
        self._reading: Reading | None = None

    def step(self, scorer: Scorer) -> dict[str, Any] | None:
        outcome: Scores | InputError | None = None
        try:
            if self.wanted:
                self._reading = self._reading or scorer.begin(self._entries)
                self._reading.step()
                if not self._reading.done:
                    return {}
                outcome = self._reading.scores()
        except Exception as error:
            failures.log(error)
            outcome = failures.FAILURE
        if self.scores.set_running_or_notify_cancel():
            self.scores.set_result(outcome)
        return None


class Previews:
    """One socket's. A newer message replaces any that is waiting or being read, which then gets no reply."""

    def __init__(self, reply: Callable[[dict[str, Any], Scores | InputError], Awaitable[None]]) -> None:
        self._reply = reply
        self._newest: dict[str, Any] | None = None
        self._current: _Preview | None = None
        self._loop: asyncio.Task[None] | None = None

    def offer(self, message: dict[str, Any] | None) -> None:
        """None withdraws them all."""
        self._newest = message
        if self._current:
            self._current.wanted = False
        if message and (self._loop is None or self._loop.done()):
            self._loop = asyncio.create_task(self._run())

    async def _run(self) -> None:
        while message := self._newest:
            outcome = await self._score(message)
            if self._newest is message and outcome is not None:
                self._newest = None
                await self._reply(message, outcome)
            await asyncio.sleep(PAUSE_SECONDS)

    async def _score(self, message: dict[str, Any]) -> Scores | InputError | None:
        try:
            _, entries = await intake.check(message)
        except InputError as error:
            return error
        if self._newest is not message:
            return None
        self._current = preview = _Preview(entries)
        worker.enqueue(preview, worker.Urgency.PREVIEW)
        outcome = await asyncio.wrap_future(preview.scores)
        self._current = None
        return outcome
