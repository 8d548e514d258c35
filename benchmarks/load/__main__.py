"""Puts the site under load. Run it on a quiet machine with two cores: `python -m benchmarks.load`."""

import asyncio
import resource
import secrets
from argparse import ArgumentParser
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

from ..processes import serving, settings
from . import scenes

SCENES = ["scaling", "burst", "throughput", "batch", "memory"]

parser = ArgumentParser(description=__doc__)
parser.add_argument("--redis", default="", metavar="URL", help="of a Redis that no site uses; then two workers score")
parser.add_argument("--database", default="", metavar="URL", help="of a PostgreSQL database that may be filled")
parser.add_argument("--only", nargs="+", choices=SCENES, default=SCENES)
options = parser.parse_args()


async def show(findings: scenes.Findings) -> None:
    async for label, value in findings:
        print(f"{label}: {value}", flush=True)


resource.setrlimit(resource.RLIMIT_NOFILE, (4096, resource.getrlimit(resource.RLIMIT_NOFILE)[1]))
with TemporaryDirectory() as folder, ExitStack() as stack:
    services = {
        "REDIS_URL": options.redis,
        "DATABASE_URL": options.database,
        "INKLING_METRICS_TOKEN": secrets.token_hex(),
    }
    environment = settings(Path(folder)) | services
    address, process, _ = stack.enter_context(serving(environment))
    site = scenes.Site(address, [process], environment, Path(folder))
    if options.redis:
        if "scaling" in options.only:
            asyncio.run(show(scenes.scaling(site)))
        site.processes.extend(scenes.workers(stack, environment, 2))
    for name in options.only:
        if name != "scaling":
            asyncio.run(show(getattr(scenes, name)(site)))
