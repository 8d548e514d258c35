"""This consumer serves the websocket at /ws/predict/. `docs/api.md` has the protocol."""

import json
import secrets
from typing import Any, NamedTuple
from uuid import UUID

from channels.consumer import get_handler_name
from channels.generic.websocket import AsyncWebsocketConsumer

from inkling.core.clock import timestamp
from inkling.core.errors import InputError

from ..guards import origins, throttle
from ..models import Batch, Submission
from ..pages import panel
from ..shared import metrics, visitors
from ..submissions import intake, waiting, writer
from ..submissions.previews import Previews, Scores

MAX_IN_FLIGHT = 100
MAX_REQUEST_ID = 200

RequestId = str | int | None


class Request(NamedTuple):
    id: RequestId = None
    html: bool = False  # the page asks for rendered replies, so that only the templates draw a result
    watches_batch: bool = False


class PredictConsumer(AsyncWebsocketConsumer):  # type: ignore[misc]
    channel_layer_alias = None  # the process listens for all of its sockets

    async def dispatch(self, message: dict[str, Any]) -> None:
        """Call the handler directly.

        Channels would first wait for a thread that all sockets share, to close database connections that none has.
        """
        await getattr(self, get_handler_name(message))(message)

    async def connect(self) -> None:
        self.in_flight: dict[UUID, Request] = {}
        self.client = throttle.client_for_address(self.scope["client"][0])
        self.visitor = visitors.id_of(self.scope["cookies"])
        self.sender = self.visitor or secrets.token_urlsafe()
        self.previews = Previews(self.client, self._send_preview)
        headers = {name: value.decode("latin-1") for name, value in self.scope["headers"]}
        if origins.is_same_origin(headers.get(b"origin"), headers.get(b"host", "")):
            await self.accept()
        else:
            await self.close()

    async def __call__(self, *arguments: Any) -> None:
        """Serve the socket, and drop its preview and subscriptions however it ends."""
        try:
            with metrics.SOCKETS.track_inprogress():
                await super().__call__(*arguments)
        finally:
            if hasattr(self, "previews"):
                self.previews.replace(None)
                for key in self.in_flight:
                    waiting.unsubscribe(key, self._send_update)

    async def receive(self, text_data: str | None = None, bytes_data: bytes | None = None) -> None:
        request = Request()
        try:
            if text_data is None:
                raise InputError("binary_frame", "Send JSON in a text frame, not a binary one.")
            message = intake.parse_message(text_data)
            request = _parse_request(message)
            match message.get("type"):
                case "predict":
                    await self._predict(request, message)
                case "preview":
                    self.previews.replace(message)
                case "watch":
                    self._watch(request, message)
                case _:
                    raise InputError("unknown_type", "The message's type must be predict, preview or watch.")
        except InputError as error:
            await self._reply("error", request, error=error.as_json())

    def _check_room(self, key: UUID) -> None:
        if key not in self.in_flight and len(self.in_flight) >= MAX_IN_FLIGHT:
            raise InputError("too_many_requests", f"A socket may wait for {MAX_IN_FLIGHT} results at a time.")

    def _subscribe(self, key: UUID, request: Request) -> None:
        self.in_flight[key] = request
        waiting.subscribe(key, self._send_update)

    async def _predict(self, request: Request, message: dict[str, Any]) -> None:
        source = Submission.Source.PAGE if request.html else Submission.Source.SOCKET
        sender = None if request.id is None else (self.sender, request.id)
        submission = await intake.build_submission(message, source, self.client, self.visitor, sender)
        self._check_room(submission.id)
        await writer.accept(submission)
        await self._reply("accepted", request, id=str(submission.id))
        self._subscribe(submission.id, request)

    def _watch(self, request: Request, message: dict[str, Any]) -> None:
        try:
            key = UUID(str(message.get("id")))
        except ValueError:
            raise intake.not_found() from None
        self._check_room(key)
        self._subscribe(key, request._replace(watches_batch=True))

    async def _send_preview(self, message: dict[str, Any], outcome: Scores | InputError) -> None:
        if isinstance(outcome, InputError):
            await self._reply("error", _parse_request(message), error=outcome.as_json())
        else:
            await self._reply("preview", _parse_request(message), scores=outcome)

    async def _send_update(self, key: UUID, update: waiting.Update) -> None:
        request = self.in_flight[key]
        kind, content = _reply_for(request, update)
        if request.html and isinstance(update, Submission) and kind == "result":
            content["html"] = await waiting.in_reader_thread(panel.render_result, update)
        if kind != "partial" and content.get("status") != Batch.Status.PENDING:
            self.in_flight.pop(key)
            waiting.unsubscribe(key, self._send_update)
        await self._reply(kind, request, **{**content, "id": str(key)})

    async def _reply(self, kind: str, request: Request, **content: Any) -> None:
        if kind == "error":
            metrics.REFUSED.labels(content["error"]["code"]).inc()
        if request.html and "scores" in content:
            content["html"] = panel.render_scores(content["scores"])
        await self.send(json.dumps({"type": kind, "request_id": request.id, "timestamp": timestamp(), **content}))


def _reply_for(request: Request, update: waiting.Update) -> tuple[str, dict[str, Any]]:
    """Return the type and the content of the reply that reports an update."""
    if update is None or request.watches_batch != isinstance(update, Batch):
        return "error", {"error": intake.not_found().as_json()}
    if isinstance(update, dict):
        return "partial", update
    if isinstance(update, Batch):
        return "progress", update.as_json()
    if update.status == Submission.Status.FAILED:
        return "error", {"error": update.error}
    return "result", {"result": update.as_json()}


def _parse_request(message: dict[str, Any]) -> Request:
    request_id = message.get("request_id")
    if not isinstance(request_id, str | int | None) or len(str(request_id)) > MAX_REQUEST_ID:
        raise InputError("invalid_request", f"The request_id must be a string of {MAX_REQUEST_ID} characters at most.")
    return Request(request_id, message.get("html") is True)
