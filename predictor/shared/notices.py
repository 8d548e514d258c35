"""Notices are messages between the workers and the web processes.

Any of them may be lost, so the database row is always the record.
"""

import asyncio
from collections.abc import AsyncIterator
from contextlib import suppress
from typing import Any
from uuid import UUID

from channels.exceptions import ChannelFull
from channels.layers import get_channel_layer
from redis import RedisError

CHANNEL = "inkling.notices"  # every web process hears all of them, so a socket costs the layer nothing

Payload = dict[str, Any]

_loop: asyncio.AbstractEventLoop | None = None


def use_loop(loop: asyncio.AbstractEventLoop) -> None:
    global _loop
    _loop = loop


def publish(key: UUID, payload: Payload | None = None) -> None:
    """Send running scores or, with no payload, say that the row has changed. Any thread may call this."""
    if _loop:  # channel layers are not thread-safe, so the event loop does the sending
        asyncio.run_coroutine_threadsafe(send(CHANNEL, {"id": key.hex, "news": payload}), _loop)


async def send(channel: str, message: dict[str, Any]) -> None:
    with suppress(ChannelFull, RedisError):
        await get_channel_layer().send(channel, message)


async def received(channel: str) -> AsyncIterator[dict[str, Any]]:
    layer = get_channel_layer()
    while True:
        try:
            yield await layer.receive(channel)
        except RedisError:  # the layer restores a subscription that breaks, but not one that never began
            await layer.flush()
            await asyncio.sleep(1)
