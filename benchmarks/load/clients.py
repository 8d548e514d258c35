"""These clients act as many visitors at once. Every accepted text must get its result, or the run fails."""

import asyncio
import json
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from contextlib import asynccontextmanager
from typing import Any

import numpy as np
import urllib3
from websockets.asyncio.client import ClientConnection, connect

PAGES = ("", "history/", "batches/", "model/")


@asynccontextmanager
async def sockets(address: str, count: int) -> AsyncIterator[list[ClientConnection]]:
    async def open_socket() -> ClientConnection:
        return await connect(f"ws://{address}ws/predict/", proxy=None, open_timeout=60, max_queue=None)

    connections = await asyncio.gather(*(open_socket() for _ in range(count)))
    try:
        yield connections
    finally:
        await asyncio.gather(*(socket.close() for socket in connections))


async def reply(socket: ClientConnection, *kinds: str) -> dict[str, Any]:
    while (message := json.loads(await asyncio.wait_for(socket.recv(), 120)))["type"] not in kinds:
        if message["type"] == "error":
            raise RuntimeError(message["error"]["message"])
    return dict(message)


async def submit(socket: ClientConnection, text: str) -> str:
    await socket.send(json.dumps({"type": "predict", "text": text}))
    return str((await reply(socket, "accepted"))["id"])


async def ask(socket: ClientConnection, text: str) -> None:
    if await submit(socket, text) != (await reply(socket, "result"))["id"]:
        raise RuntimeError("The result is another submission's.")


async def stream(connections: list[ClientConnection], texts: Iterable[str]) -> float:
    """Return the seconds that all texts take, when each socket asks again as soon as it is answered."""
    remaining, start = iter(texts), time.perf_counter()

    async def visitor(socket: ClientConnection) -> None:
        for text in remaining:
            await ask(socket, text)

    await asyncio.gather(*map(visitor, connections))
    return time.perf_counter() - start


async def sample(action: Callable[[int], Awaitable[object]], should_continue: Callable[[int], bool]) -> list[float]:
    """Repeat an action with uneven pauses, and return the seconds that each repetition took."""
    times: list[float] = []
    while should_continue(len(times)):
        start = time.perf_counter()
        await action(len(times))
        times.append(time.perf_counter() - start)
        await asyncio.sleep(0.05 + 0.007 * (len(times) % 11))
    return times


async def page(address: str, number: int) -> None:
    response = await asyncio.to_thread(urllib3.request, "GET", f"http://{address}{PAGES[number % len(PAGES)]}")
    if response.status != 200:
        raise RuntimeError(f"A page answered {response.status}.")


def p95(times: list[float]) -> float:
    return float(np.percentile(times, 95))
