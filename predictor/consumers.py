"""The websocket at /ws/predict/. `docs/api.md` has the protocol."""

import asyncio
import json
import secrets
from collections.abc import Collection
from contextlib import suppress
from typing import Any
from uuid import UUID

from channels.generic.websocket import AsyncWebsocketConsumer
from django.db import DatabaseError

from . import intake, notices
from .clock import timestamp
from .models import Submission
from .scoring.errors import InputError

MAX_IN_FLIGHT = 100
MAX_REQUEST_ID = 200
_RECHECK_SECONDS = 2

RequestId = str | int | None


class PredictConsumer(AsyncWebsocketConsumer):  # type: ignore[misc]
    async def connect(self) -> None:
        self.in_flight: dict[UUID, RequestId] = {}
        self.visitor = self.scope["cookies"].get(intake.VISITOR_COOKIE) or secrets.token_urlsafe()
        self.recheck = asyncio.create_task(self._recheck())
        headers = {name: value.decode("latin-1") for name, value in self.scope["headers"]}
        if intake.is_own_origin(headers.get(b"origin"), headers.get(b"host", "")):
            await self.accept()
        else:
            await self.close()

    async def disconnect(self, code: int) -> None:
        self.recheck.cancel()
        for key in list(self.in_flight):
            await notices.unsubscribe(key, self.channel_name)

    async def receive(self, text_data: str | None = None, bytes_data: bytes | None = None) -> None:
        request_id = None
        try:
            if text_data is None:
                raise InputError("binary_frame", "Send JSON in a text frame, not a binary one.")
            message = intake.parse_message(text_data)
            request_id = _request_id(message)
            if message.get("type") != "predict":
                raise InputError("unknown_type", 'The message\'s type must be "predict".')
            await self._predict(request_id, message)
        except InputError as error:
            await self._reply("error", request_id, error=error.as_json())

    async def _predict(self, request_id: RequestId, message: dict[str, Any]) -> None:
        submission = await intake.draft(message, None if request_id is None else (self.visitor, request_id))
        key = submission.id
        if key not in self.in_flight:
            if len(self.in_flight) >= MAX_IN_FLIGHT:
                raise InputError("too_many_requests", f"A socket may wait for {MAX_IN_FLIGHT} results at a time.")
            await notices.subscribe(key, self.channel_name)
        try:
            is_new = await intake.accept(submission)
        except InputError:
            await notices.unsubscribe(key, self.channel_name)
            raise
        await self._reply("accepted", request_id, id=str(key))
        self.in_flight[key] = request_id
        if not is_new:
            await self._deliver([key])

    async def notice(self, event: dict[str, Any]) -> None:
        key = UUID(event["id"])
        if key in self.in_flight and event["partial"]:
            await self._reply("partial", self.in_flight[key], id=str(key), **event["partial"])
        elif key in self.in_flight:
            await self._deliver([key])

    async def _recheck(self) -> None:
        """Catches up with any notice that was lost."""
        while True:
            await asyncio.sleep(_RECHECK_SECONDS)
            if self.in_flight:
                await self._deliver(list(self.in_flight))

    async def _deliver(self, keys: Collection[UUID]) -> None:
        """Send the outcome of each of these rows that has one. If the database is away, the next recheck does."""
        with suppress(DatabaseError):
            rows = await Submission.objects.defer("text").ain_bulk(keys)
            for key in keys:
                row = rows.get(key)
                if key not in self.in_flight or (row and row.status == Submission.Status.PENDING):
                    continue
                request_id = self.in_flight.pop(key)
                await notices.unsubscribe(key, self.channel_name)
                if row and not row.error:
                    await self._reply("result", request_id, id=str(key), result=row.as_json())
                else:
                    error = row.error if row else intake.not_found().as_json()
                    await self._reply("error", request_id, id=str(key), error=error)

    async def _reply(self, kind: str, request_id: RequestId, **content: object) -> None:
        await self.send(json.dumps({"type": kind, "request_id": request_id, "timestamp": timestamp(), **content}))


def _request_id(message: dict[str, Any]) -> RequestId:
    request_id = message.get("request_id")
    if not isinstance(request_id, str | int | None) or len(str(request_id)) > MAX_REQUEST_ID:
        raise InputError("invalid_request", f"The request_id must be a string of {MAX_REQUEST_ID} characters at most.")
    return request_id
