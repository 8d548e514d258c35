"""Bounds on what a client can make Daphne hold, which is otherwise all that it sends."""

from collections.abc import Callable
from typing import Any

from daphne.http_protocol import WebRequest
from daphne.server import twisted_loop
from daphne.ws_protocol import WebSocketProtocol

from inkling.core.errors import InputError

from ..shared import database
from ..shared.uploads import MAX_MB
from .api import refusal

MAX_BODY_MB = 2 * MAX_MB + 1  # a table and its gold file

_LINGER_SECONDS = 10
_UNREAD_MESSAGES = 4
_TOO_BIG = InputError("body_too_big", f"The request is bigger than {MAX_BODY_MB} MB. A file may have {MAX_MB} MB.")


class Request(WebRequest):  # type: ignore[misc]
    _refused = False

    def gotLength(self, length: int | None) -> None:
        self._parsePOSTFormSubmission = False  # Twisted would parse a form in memory, for nobody
        self._store(length or 0, super().gotLength, length)

    def handleContentChunk(self, data: bytes) -> None:
        if not self._refused:
            self._store(self.content.tell() + len(data), super().handleContentChunk, data)

    def requestReceived(self, *request: bytes) -> None:
        if self._refused:
            self.loseConnection()
        else:
            super().requestReceived(*request)

    def _store(self, size: int, action: Callable[[Any], None], argument: object) -> None:
        if size > MAX_BODY_MB * 10**6:
            self._refuse(_TOO_BIG)
            return
        try:
            action(argument)
        except OSError as error:  # a large body goes to a temporary file
            self._refuse(database.refusal(error))

    def _refuse(self, error: InputError) -> None:
        """The rest is read and dropped for a while: many clients hear no answer until they have sent it all."""
        self._refused = True
        self.requestHeaders.removeHeader(b"expect")
        answer = refusal(error)
        answer["Content-Length"], answer["Connection"] = len(answer.content), "close"
        self.transport.write(f"HTTP/1.1 {answer.status_code} {answer.reason_phrase}\r\n".encode() + answer.serialize())
        twisted_loop.call_later(_LINGER_SECONDS, self.transport.loseConnection)


class Socket(WebSocketProtocol):  # type: ignore[misc]
    """Is not read from while its consumer is behind."""

    _paused = False

    def onMessage(self, *message: Any) -> None:
        super().onMessage(*message)
        if not self._paused:
            self._pace()

    def _pace(self) -> None:
        behind = self.application_queue.qsize() > _UNREAD_MESSAGES and self.state == self.STATE_OPEN
        if behind != self._paused:
            self._paused = behind
            (self.transport.pauseProducing if behind else self.transport.resumeProducing)()
        if behind:
            twisted_loop.call_later(0.01, self._pace)
