"""These classes limit what a client can make Daphne buffer. By itself, Daphne keeps all that it is sent."""

from collections.abc import Callable
from typing import Any

from daphne.http_protocol import WebRequest
from daphne.server import twisted_loop
from daphne.ws_protocol import WebSocketProtocol

from inkling.core.errors import InputError

from ..shared import database
from ..shared.uploads import MAX_MB
from .api import error_response

MAX_BODY_MB = 2 * MAX_MB + 1  # a table and its gold file

_LINGER_SECONDS = 10
_MAX_UNREAD_MESSAGES = 4
_TOO_BIG = InputError("body_too_big", f"The request is bigger than {MAX_BODY_MB} MB. A file may have {MAX_MB} MB.")


class BoundedRequest(WebRequest):  # type: ignore[misc]
    """This request refuses an oversized body while it arrives."""

    _refused = False

    def gotLength(self, length: int | None) -> None:
        self._parsePOSTFormSubmission = False  # Twisted would parse a form in memory that nobody reads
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
            self._refuse(database.storage_error(error))

    def _refuse(self, error: InputError) -> None:
        """Answer at once, but read and drop the rest for a while.

        Many clients do not listen for an answer until they have sent the whole request.
        """
        self._refused = True
        self.requestHeaders.removeHeader(b"expect")
        response = error_response(error)
        response["Content-Length"] = len(response.content)
        response["Connection"] = "close"
        status_line = f"HTTP/1.1 {response.status_code} {response.reason_phrase}\r\n"
        self.transport.write(status_line.encode() + response.serialize())
        twisted_loop.call_later(_LINGER_SECONDS, self.transport.loseConnection)


class PacedSocket(WebSocketProtocol):  # type: ignore[misc]
    """This socket applies backpressure: it stops reading from the client while its consumer is behind."""

    _paused = False

    def onMessage(self, *message: Any) -> None:
        super().onMessage(*message)
        if not self._paused:
            self._pace()

    def _pace(self) -> None:
        is_behind = self.application_queue.qsize() > _MAX_UNREAD_MESSAGES and self.state == self.STATE_OPEN
        if is_behind != self._paused:
            self._paused = is_behind
            if is_behind:
                self.transport.pauseProducing()
            else:
                self.transport.resumeProducing()
        if is_behind:
            twisted_loop.call_later(0.01, self._pace)
