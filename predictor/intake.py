"""From a request to a stored row, for the socket and the HTTP API alike."""

import asyncio
import json
import logging
import re
import uuid
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from channels.db import database_sync_to_async
from django.conf import settings
from django.db import DatabaseError
from django.http.request import split_domain_port, validate_host
from django.utils.crypto import salted_hmac

from . import site_model, worker
from .models import Submission
from .scoring.errors import InputError
from .scoring.validation import validate

logger = logging.getLogger(__name__)

VISITOR_COOKIE = "inkling_visitor"

_UNSTORABLE = re.compile(r"[\x00\ud800-\udfff]")  # JSON can carry these; databases cannot
# A wait for the database's lock must not hold up the thread that all sockets share.
_WRITER = ThreadPoolExecutor(1, "writer")


def is_own_origin(origin: str | None, host: str) -> bool:
    """Keeps other sites' pages out. A program that is no browser sends no origin."""
    known_host = validate_host(split_domain_port(host)[0], settings.ALLOWED_HOSTS)
    return known_host and (origin is None or origin.partition("://")[2].lower() == host.lower())


def not_found() -> InputError:
    return InputError("not_found", "There is no submission with this id. It may have been deleted.")


def parse_message(source: str | bytes) -> dict[str, Any]:
    try:
        message = json.loads(source)
    except (ValueError, RecursionError):
        raise InputError("malformed_json", "The message is not valid JSON.") from None
    if not isinstance(message, dict):
        raise InputError("invalid_request", "The message must be a JSON object.")
    return message


async def draft(message: dict[str, Any], sender: object = None) -> Submission:
    """A checked, unsaved row. The same `sender`, text and demographics give the same id: that is a resend."""
    text, fields = message.get("text"), site_model.bundle().manifest.fields
    entry = await asyncio.to_thread(validate, text, message.get("demographics"), fields)
    if not isinstance(wants_effect := message.get("demographic_effect", False), bool):
        raise InputError("invalid_request", "The demographic_effect must be true or false.")
    text = _UNSTORABLE.sub("", str(text))
    submission = Submission(text=text, demographics=entry.demographics, wants_effect=wants_effect)
    if sender is not None:
        content = json.dumps([sender, text, entry.demographics, wants_effect])
        submission.id = uuid.UUID(bytes=salted_hmac("submission", content, algorithm="sha256").digest()[:16])
    return submission


async def accept(submission: Submission) -> bool:
    """Commit the row and hand it to the worker. False if it was already there."""

    def store() -> bool:
        content = {name: getattr(submission, name) for name in ("text", "demographics", "wants_effect")}
        _, created = Submission.objects.get_or_create(id=submission.id, defaults=content)
        if created:
            worker.enqueue(submission.id)
        return created

    try:
        return bool(await database_sync_to_async(store, thread_sensitive=False, executor=_WRITER)())
    except DatabaseError as error:
        logger.error("A submission could not be stored: %s", error)
        raise InputError("storage_failed", "The text could not be stored, so it was not scored. Try again.") from None
