"""Telling whoever waits for a submission or a batch of a change. A notice may be lost: the row is the record."""

from typing import Any
from uuid import UUID

from channels.layers import get_channel_layer


def _group(key: UUID) -> str:
    return f"submission.{key.hex}"


async def subscribe(key: UUID, channel: str) -> None:
    await get_channel_layer().group_add(_group(key), channel)


async def unsubscribe(key: UUID, channel: str) -> None:
    await get_channel_layer().group_discard(_group(key), channel)


async def publish(key: UUID, news: dict[str, Any] | None) -> None:
    """With running scores or progress, or with none once the row is finished."""
    await get_channel_layer().group_send(_group(key), {"type": "notice", "id": key.hex, "news": news})
