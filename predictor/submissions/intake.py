"""From a request to a stored row, for the socket, the form and the HTTP API alike."""

import asyncio
import hashlib
import json
import re
import uuid
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from inkling.core.errors import InputError
from inkling.core.validation import Entry, validate_several

from ..guards import throttle
from ..models import TEXT_BREAK, Submission
from ..shared import site_model
from . import waiting, writer

WAIT_SECONDS = 10

_UNSTORABLE = re.compile(r"[\x00\ud800-\udfff]")  # JSON can carry these; databases cannot


def not_found() -> InputError:
    return InputError("not_found", "There is nothing with this id. It may have been deleted.")


def parse_message(source: str | bytes) -> dict[str, Any]:
    try:
        message = json.loads(source)
    except (ValueError, RecursionError):
        raise InputError("malformed_json", "The message is not valid JSON.") from None
    if not isinstance(message, dict):
        raise InputError("invalid_request", "The message must be a JSON object.")
    return message


async def check(message: dict[str, Any], spend: Callable[[], None]) -> tuple[list[str], list[Entry]]:
    """The texts as they were written, and as they will be read. Checking is work too, so it is paid for first."""
    texts = message.get("texts", [message.get("text")])
    if not isinstance(texts, list) or not texts or ("text" in message and "texts" in message):
        raise InputError("invalid_request", "Give either a text, or texts as a list of one author's texts.")

    def validate() -> list[Entry]:
        spend()
        return validate_several(texts, message.get("demographics"), site_model.bundle().manifest.fields)

    entries = await asyncio.to_thread(validate)
    return [_UNSTORABLE.sub("", text) for text in texts], entries


async def draft(
    message: dict[str, Any], source: str, client: str, visitor: str = "", sender: object = None
) -> Submission:
    """A checked, unsaved row. The same `sender`, texts and demographics give the same id: that is a resend."""
    texts, (first, *_) = await check(message, lambda: throttle.spend(client))
    if not isinstance(wants_effect := message.get("demographic_effect", False), bool):
        raise InputError("invalid_request", "The demographic_effect must be true or false.")
    submission = Submission(
        text=TEXT_BREAK.join(texts),
        lengths=[len(text) for text in texts[:-1]],
        demographics=first.demographics,
        wants_effect=wants_effect,
        source=source,
        visitor=visitor,
    )
    if sender is not None:  # the sender is a secret of its own, so every web process finds this id without a key
        content = json.dumps([sender, texts, first.demographics, wants_effect])
        submission.id = uuid.UUID(bytes=hashlib.sha256(content.encode()).digest()[:16])
    return submission


async def accept_and_wait(submission: Submission) -> Submission:
    """The row once it is finished, or as it was if an HTTP client would be kept waiting too long."""
    await writer.accept(submission)
    with waiting.following(submission.id) as updates, suppress(TimeoutError):
        async with asyncio.timeout(WAIT_SECONDS):
            while isinstance(update := await updates.get(), dict):
                pass
        if not isinstance(update, Submission):
            raise not_found()
        return update
    return submission
