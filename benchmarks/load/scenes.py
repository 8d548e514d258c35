"""Each scene puts one kind of load on the site, and yields what it measured."""

import asyncio
import csv
import json
import os
import signal
import subprocess
import time
from collections.abc import AsyncIterator
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import urllib3

from ..processes import MANAGE, megabytes, started
from ..speed.timing import PARAGRAPH, corpus, milliseconds, prose
from . import clients

Findings = AsyncIterator[tuple[str, str]]


@dataclass(frozen=True)
class Site:
    address: str
    processes: list[int]
    environment: dict[str, str]
    folder: Path


async def burst(site: Site) -> Findings:
    async with clients.sockets(site.address, 1000) as connections:
        for number in range(len(clients.PAGES)):
            await clients.page(site.address, number)
        asking = asyncio.create_task(clients.stream(connections, list(corpus(1000))))
        pages = await clients.sample(partial(clients.page, site.address), lambda _: not asking.done())
        yield "1,000 sockets send at once: all have their results after", f"{await asking:.1f} s"
        yield "Pages meanwhile, p95 (slowest)", f"{milliseconds(clients.p95(pages))} ({milliseconds(max(pages))})"


async def throughput(site: Site) -> Findings:
    """Compare the socket with `predict`, which is timed before and after, as the machine's speed drifts.

    Subtracting a run of 20 rows removes the start-up time of `predict`.
    """
    texts = list(corpus(2000))

    def predict(rows: int) -> float:
        with (site.folder / "texts.csv").open("w", newline="") as file:
            csv.writer(file).writerows([text] for text in ["text", *texts[:rows]])
        start, command = time.perf_counter(), [*MANAGE, "predict", str(site.folder / "texts.csv"), "--format", "jsonl"]
        subprocess.run(command, env=site.environment, stdout=subprocess.DEVNULL, check=True)
        return time.perf_counter() - start

    before = predict(1020) - predict(20)
    async with clients.sockets(site.address, 32) as connections:
        rate = len(texts) / await clients.stream(connections, texts)
    predict_rate = 2000 / (before + predict(1020) - predict(20))
    yield (
        "Texts a second through 32 sockets; by `predict`",
        f"{rate:.0f}; {predict_rate:.0f} ({rate / predict_rate:.0%})",
    )


async def batch(site: Site) -> Findings:
    table = "".join(json.dumps({"text": text}) + "\n" for text in corpus(10_000))
    async with clients.sockets(site.address, 2) as (visitor, watcher):

        async def paragraph(number: int) -> None:
            await clients.ask(visitor, prose(PARAGRAPH, number))

        async def finished(key: str) -> None:
            await watcher.send(json.dumps({"type": "watch", "id": key}))
            while (await clients.reply(watcher, "progress"))["status"] == "pending":
                pass

        idle = clients.p95(await clients.sample(paragraph, lambda count: count < 150))
        start, api = time.perf_counter(), f"http://{site.address}api/v1/batches"
        key = urllib3.request("POST", api, fields={"file": ("texts.jsonl", table)}, timeout=60).json()["id"]
        watching = asyncio.create_task(finished(key))
        busy = clients.p95(await clients.sample(paragraph, lambda _: not watching.done()))
        await watching
    times = f"{milliseconds(idle)}; {milliseconds(busy)} ({busy / idle:.1f}x)"
    yield "A paragraph, p95: idle; during a 10,000-row batch", times
    yield "That batch", f"{time.perf_counter() - start:.0f} s"


async def memory(site: Site) -> Findings:
    texts, sizes = list(corpus(20_000)), []
    for start in range(0, len(texts), 5000):
        async with clients.sockets(site.address, 32) as connections:
            await clients.stream(connections, texts[start : start + 5000])
        sizes.append(sum(megabytes(process, "VmRSS") for process in site.processes))
    yield "Memory after each 5,000 of 20,000 submissions", f"{', '.join(map(str, sizes))} MB"


def workers(stack: ExitStack, environment: dict[str, str], count: int) -> list[int]:
    """Start workers, each pinned to a core of its own, and return their process ids."""
    cores = sorted(os.sched_getaffinity(0))[:count]
    commands = [["taskset", "-c", str(core), *MANAGE, "worker"] for core in cores]
    return [stack.enter_context(started(command, environment))[1] for command in commands]


async def scaling(site: Site) -> Findings:
    """Time one worker and two on a filled queue, with nobody waiting on a socket. The site must have no worker yet."""
    seconds = {1: 0.0, 2: 0.0}
    for count in (1, 2, 2, 1):
        with ExitStack() as stack:
            processes = workers(stack, site.environment, count)
            for process in processes:
                os.kill(process, signal.SIGSTOP)
            async with clients.sockets(site.address, 600) as connections:
                await asyncio.gather(*map(clients.submit, connections, corpus(len(connections))))
            start = time.perf_counter()
            for process in processes:
                os.kill(process, signal.SIGCONT)
            while "inkling_backlog_submissions 0.0" not in _metrics(site):
                await asyncio.sleep(0.1)
            seconds[count] += time.perf_counter() - start
    rates = f"{1200 / seconds[1]:.0f}; {1200 / seconds[2]:.0f} ({seconds[1] / seconds[2]:.2f}x)"
    yield "Texts a second from a filled queue: one one-core worker; two", rates


def _metrics(site: Site) -> str:
    headers = {"Authorization": f"Bearer {site.environment['INKLING_METRICS_TOKEN']}"}
    return urllib3.request("GET", f"http://{site.address}metrics", headers=headers).data.decode()
