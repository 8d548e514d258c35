"""Intake turns a request into a stored submission, for the socket, the form and the HTTP API alike."""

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


async def validate_message(message: dict[str, Any], count_request: Callable[[], None]) -> tuple[list[str], list[Entry]]:
    """Return the texts as they were written, and the entries that the model will read.

    Validation is work too, so `count_request` applies the rate limit before it.
    """
    texts = message.get("texts", [message.get("text")])
    if not isinstance(texts, list) or not texts or ("text" in message and "texts" in message):
        raise InputError("invalid_request", "Give either a text, or texts as a list of one author's texts.")

    def validate() -> list[Entry]:
        count_request()
        return validate_several(texts, message.get("demographics"), site_model.bundle().manifest.fields)

    entries = await asyncio.to_thread(validate)
    return [_UNSTORABLE.sub("", text) for text in texts], entries


async def build_submission(
    message: dict[str, Any], source: str, client: str, visitor: str = "", sender: object = None
) -> Submission:
    """Return a validated, unsaved submission.

    The same `sender`, texts and demographics give the same id, which is how a resend is recognised.
    """
    texts, (first, *_) = await validate_message(message, lambda: throttle.count_request(client))
    wants_effect = message.get("demographic_effect", False)
    if not isinstance(wants_effect, bool):
        raise InputError("invalid_request", "The demographic_effect must be true or false.")
    submission = Submission(
        text=TEXT_BREAK.join(texts),
        lengths=[len(text) for text in texts[:-1]],
        demographics=first.demographics,
        wants_effect=wants_effect,
        source=source,
        visitor=visitor,
    )
    if sender is not None:  # the sender is secret, so the id cannot be guessed although the hash has no key
        content = json.dumps([sender, texts, first.demographics, wants_effect])
        submission.id = uuid.UUID(bytes=hashlib.sha256(content.encode()).digest()[:16])
    return submission


async def accept_and_wait(submission: Submission) -> Submission:
    """Store the submission and return it once it is finished, or still pending after WAIT_SECONDS."""
    await writer.accept(submission)
    with waiting.subscription(submission.id) as updates, suppress(TimeoutError):
        async with asyncio.timeout(WAIT_SECONDS):
            update = await updates.get()
            while isinstance(update, dict):  # running scores
                update = await updates.get()
        if not isinstance(update, Submission):
            raise not_found()
        return update
    return submission
