"""The websocket at /ws/predict/. `docs/api.md` has the protocol."""

import asyncio
import json
import secrets
from collections.abc import Collection
from contextlib import suppress
from typing import Any, NamedTuple
from uuid import UUID

from channels.db import database_sync_to_async
from channels.generic.websocket import AsyncWebsocketConsumer
from django.db import DatabaseError

from . import intake, notices, visitors
from .clock import timestamp
from .models import Batch, Submission
from .pages import panel
from .previews import Previews, Scores
from .scoring.errors import InputError

MAX_IN_FLIGHT = 100
MAX_REQUEST_ID = 200
_RECHECK_SECONDS = 2

RequestId = str | int | None
Reply = tuple[str, dict[str, Any]]  # its type and content


class Request(NamedTuple):
    id: RequestId = None
    html: bool = False  # the page asks for its replies drawn, so that there is one way to draw a result
    batch: bool = False


class PredictConsumer(AsyncWebsocketConsumer):  # type: ignore[misc]
    async def connect(self) -> None:
        self.in_flight: dict[UUID, Request] = {}
        self.visitor = visitors.of(self.scope["cookies"])
        self.sender = self.visitor or secrets.token_urlsafe()
        self.previews = Previews(self._previewed)
        self.recheck = asyncio.create_task(self._recheck())
        headers = {name: value.decode("latin-1") for name, value in self.scope["headers"]}
        if intake.is_own_origin(headers.get(b"origin"), headers.get(b"host", "")):
            await self.accept()
        else:
            await self.close()

    async def disconnect(self, code: int) -> None:
        self.recheck.cancel()
        self.previews.offer(None)
        for key in list(self.in_flight):
            await notices.unsubscribe(key, self.channel_name)

    async def receive(self, text_data: str | None = None, bytes_data: bytes | None = None) -> None:
        request = Request()
        try:
            if text_data is None:
                raise InputError("binary_frame", "Send JSON in a text frame, not a binary one.")
            message = intake.parse_message(text_data)
            request = _request(message)
            match message.get("type"):
                case "predict":
                    await self._predict(request, message)
                case "preview":
                    self.previews.offer(message)
                case "watch":
                    await self._watch(request, message)
                case _:
                    raise InputError("unknown_type", "The message's type must be predict, preview or watch.")
        except InputError as error:
            await self._reply("error", request, error=error.as_json())

    async def _subscribe(self, key: UUID) -> None:
        if key not in self.in_flight:
            if len(self.in_flight) >= MAX_IN_FLIGHT:
                raise InputError("too_many_requests", f"A socket may wait for {MAX_IN_FLIGHT} results at a time.")
            await notices.subscribe(key, self.channel_name)

    async def _predict(self, request: Request, message: dict[str, Any]) -> None:
        source = Submission.Source.PAGE if request.html else Submission.Source.SOCKET
        sender = None if request.id is None else (self.sender, request.id)
        submission = await intake.draft(message, source, self.visitor, sender)
        key = submission.id
        await self._subscribe(key)
        try:
            is_new = await intake.accept(submission)
        except InputError:
            await notices.unsubscribe(key, self.channel_name)
            raise
        await self._reply("accepted", request, id=str(key))
        self.in_flight[key] = request
        if not is_new:
            await self._deliver([key])

    async def _watch(self, request: Request, message: dict[str, Any]) -> None:
        try:
            key = UUID(str(message.get("id")))
        except ValueError:
            raise intake.not_found() from None
        await self._subscribe(key)
        self.in_flight[key] = request._replace(batch=True)
        await self._deliver([key])

    async def _previewed(self, message: dict[str, Any], outcome: Scores | InputError) -> None:
        if isinstance(outcome, InputError):
            await self._reply("error", _request(message), error=outcome.as_json())
        else:
            await self._reply("preview", _request(message), scores=outcome)

    async def notice(self, event: dict[str, Any]) -> None:
        key = UUID(event["id"])
        if (request := self.in_flight.get(key)) and event["news"]:
            await self._reply("progress" if request.batch else "partial", request, id=str(key), **event["news"])
        elif request:
            await self._deliver([key])

    async def _recheck(self) -> None:
        """Catches up with any notice that was lost."""
        while True:
            await asyncio.sleep(_RECHECK_SECONDS)
            if self.in_flight:
                await self._deliver(list(self.in_flight))

    async def _deliver(self, keys: Collection[UUID]) -> None:
        """Send what each of these rows has to say. If the database is away, the next recheck does."""
        with suppress(DatabaseError):
            replies = await database_sync_to_async(_read)({key: self.in_flight[key] for key in keys})
            for key, (kind, content) in replies.items():
                if not (request := self.in_flight.get(key)):
                    continue
                if content.get("status") != Batch.Status.PENDING:
                    del self.in_flight[key]
                    await notices.unsubscribe(key, self.channel_name)
                await self._reply(kind, request, **{**content, "id": str(key)})

    async def _reply(self, kind: str, request: Request, **content: Any) -> None:
        if request.html and "scores" in content:
            content["html"] = panel.draw_scores(content["scores"])
        await self.send(json.dumps({"type": kind, "request_id": request.id, "timestamp": timestamp(), **content}))


def _read(requests: dict[UUID, Request]) -> dict[UUID, Reply]:
    submissions = Submission.objects.defer("text").in_bulk([key for key in requests if not requests[key].batch])
    batches = Batch.objects.defer("table", "findings").in_bulk([key for key in requests if requests[key].batch])
    replies: dict[UUID, Reply] = {}
    for key, request in requests.items():
        if key in batches:
            replies[key] = "progress", batches[key].as_json()
        elif (row := submissions.get(key)) is None:
            replies[key] = "error", {"error": intake.not_found().as_json()}
        elif row.status == Submission.Status.FAILED:
            replies[key] = "error", {"error": row.error}
        elif row.status == Submission.Status.DONE:
            replies[key] = "result", {"result": row.as_json(), **({"html": panel.draw(row)} if request.html else {})}
    return replies


def _request(message: dict[str, Any]) -> Request:
    request_id = message.get("request_id")
    if not isinstance(request_id, str | int | None) or len(str(request_id)) > MAX_REQUEST_ID:
        raise InputError("invalid_request", f"The request_id must be a string of {MAX_REQUEST_ID} characters at most.")
    return Request(request_id, message.get("html") is True)
