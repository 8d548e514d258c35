"""From a request to a stored row, for the socket, the form and the HTTP API alike."""

import asyncio
import json
import logging
import re
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any

from channels.db import database_sync_to_async
from channels.layers import get_channel_layer
from django.conf import settings
from django.db import DatabaseError, IntegrityError
from django.http.request import split_domain_port, validate_host
from django.utils.crypto import salted_hmac

from . import notices, site_model, worker
from .jobs import Job
from .models import TEXT_BREAK, Submission
from .scoring.errors import InputError
from .scoring.validation import Entry, validate_several

logger = logging.getLogger(__name__)

WAIT_SECONDS = 10

_UNSTORABLE = re.compile(r"[\x00\ud800-\udfff]")  # JSON can carry these; databases cannot
# A wait for the database's lock must not hold up the thread that all sockets share.
_WRITER = ThreadPoolExecutor(1, "writer")


def is_own_origin(origin: str | None, host: str) -> bool:
    """Keeps other sites' pages out. A program that is no browser sends no origin."""
    known_host = validate_host(split_domain_port(host)[0], settings.ALLOWED_HOSTS)
    return known_host and (origin is None or origin.partition("://")[2].lower() == host.lower())


def not_found() -> InputError:
    return InputError("not_found", "There is nothing with this id. It may have been deleted.")


def storage_failed(error: DatabaseError) -> InputError:
    logger.error("The database refused a request: %s", error)
    return InputError("storage_failed", "The database refused this, so nothing was done. Try again.")


def parse_message(source: str | bytes) -> dict[str, Any]:
    try:
        message = json.loads(source)
    except (ValueError, RecursionError):
        raise InputError("malformed_json", "The message is not valid JSON.") from None
    if not isinstance(message, dict):
        raise InputError("invalid_request", "The message must be a JSON object.")
    return message


async def check(message: dict[str, Any]) -> tuple[list[str], list[Entry]]:
    """The texts as they were written, and as they will be read."""
    texts = message.get("texts", [message.get("text")])
    if not isinstance(texts, list) or not texts or ("text" in message and "texts" in message):
        raise InputError("invalid_request", "Give either a text, or texts as a list of one author's texts.")
    fields = site_model.bundle().manifest.fields
    entries = await asyncio.to_thread(validate_several, texts, message.get("demographics"), fields)
    return [_UNSTORABLE.sub("", text) for text in texts], entries


async def draft(message: dict[str, Any], source: str, visitor: str = "", sender: object = None) -> Submission:
    """A checked, unsaved row. The same `sender`, texts and demographics give the same id: that is a resend."""
    texts, (first, *_) = await check(message)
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
    if sender is not None:
        content = json.dumps([sender, texts, first.demographics, wants_effect])
        submission.id = uuid.UUID(bytes=salted_hmac("submission", content, algorithm="sha256").digest()[:16])
    return submission


async def accept(submission: Submission) -> bool:
    """Commit the row and hand it to the worker. False if it was already there."""

    def store() -> bool:
        try:
            submission.save(force_insert=True)
        except IntegrityError:
            if Submission.objects.filter(id=submission.id).exists():
                return False
            raise
        worker.enqueue(Job(submission.id), worker.Urgency.SUBMISSION)
        return True

    try:
        return bool(await database_sync_to_async(store, thread_sensitive=False, executor=_WRITER)())
    except DatabaseError as error:
        raise storage_failed(error) from None


async def accept_and_wait(submission: Submission) -> None:
    """Until the row is finished, or for as long as an HTTP client should be kept waiting."""
    layer = get_channel_layer()
    channel = await layer.new_channel()
    await notices.subscribe(submission.id, channel)
    try:
        if await accept(submission):
            with suppress(TimeoutError):
                async with asyncio.timeout(WAIT_SECONDS):
                    while (await layer.receive(channel))["news"]:
                        pass
    finally:
        await notices.unsubscribe(submission.id, channel)
