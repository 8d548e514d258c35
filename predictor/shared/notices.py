"""Messages between the workers and the web processes. Any of them may be lost: the row is the record."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import suppress
from typing import Any
from uuid import UUID

from channels.exceptions import ChannelFull
from channels.layers import get_channel_layer
from redis import RedisError

CHANNEL = "inkling.notices"  # every web process hears all of them, so a socket costs the layer nothing

News = dict[str, Any]

_loop: asyncio.AbstractEventLoop | None = None


def use_loop(loop: asyncio.AbstractEventLoop) -> None:
    global _loop
    _loop = loop


def publish(key: UUID, news: News | None = None) -> None:
    """From any thread: with running scores, or with none to say that the row has changed."""
    if _loop:  # no layer is thread-safe
        asyncio.run_coroutine_threadsafe(send(CHANNEL, {"id": key.hex, "news": news}), _loop)


async def send(channel: str, message: dict[str, Any]) -> None:
    with suppress(ChannelFull, RedisError):
        await get_channel_layer().send(channel, message)


async def received(channel: str) -> AsyncIterator[dict[str, Any]]:
    layer = get_channel_layer()
    while True:
        try:
            yield await layer.receive(channel)
        except RedisError:  # it mends a subscription that breaks, but not one that never began
            await layer.flush()
            await asyncio.sleep(1)
