"""`worker`: Celery takes jobs from Redis, and the same threads as in `serve` score them."""

import asyncio
import logging
import time
from contextlib import suppress
from threading import Thread
from uuid import UUID

from celery.worker import state
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from redis import RedisError

from inkling.core.errors import InklingError
from personality_site.celery import TASK, app

from ..shared import notices, site_model
from . import claims, dispatch, heartbeat, periodic, preview, scheduler
from .batch import BatchJob
from .scheduler import Urgency
from .submission import Job
from .sweep import sweep

logger = logging.getLogger(__name__)

_JOBS: dict[str, type[Job | BatchJob]] = {kind.__name__: kind for kind in (Job, BatchJob)}
_LOOK_SECONDS = 0.004


def take(kind: str, key: str, urgency: int) -> None:
    """Returning makes Celery fetch the next job. It is wanted once a thread is free, or at once if it is urgent."""
    scheduler.enqueue(_JOBS[kind](UUID(key)), Urgency(urgency))
    while not scheduler.wait_for_lane(_LOOK_SECONDS) and state.should_stop is None:
        with suppress(RedisError):
            if scheduler.has_room() and dispatch.is_waiting(Urgency.SUBMISSION):
                return


def is_alive_here() -> bool:
    return bool(periodic.attempt(lambda: any(name.startswith(claims.HOST) for name in heartbeat.able())))


def work(threads: int) -> None:
    with scheduler.running(threads):
        _work()


def _work() -> None:
    while not periodic.attempt(_may_join):
        time.sleep(periodic.SECONDS)

    loop = asyncio.new_event_loop()
    notices.use_loop(loop)
    Thread(target=loop.run_until_complete, args=(preview.listen(),), name="notices", daemon=True).start()
    app.task(name=TASK)(take)
    celery = app.Worker(
        hostname=claims.WORKER, pool="solo", concurrency=1, quiet=True, without_heartbeat=True, without_mingle=True
    )
    try:
        with periodic.repeating(heartbeat.beat), periodic.repeating(_sweep):
            print(f"The worker is ready, with model {site_model.bundle().version}.", flush=True)
            celery.start()
    finally:
        dispatch.stop()
        periodic.attempt(heartbeat.leave)  # which frees its rows for the others
    if celery.exitcode:
        raise InklingError("Celery has stopped.")


def _may_join() -> bool:
    migrations = MigrationExecutor(connection)
    if migrations.migration_plan(migrations.loader.graph.leaf_nodes()):
        logger.info("Waiting for `serve` or `migrate` to set up the database. Both need this worker's DATABASE_URL.")
        return False
    if others := set(heartbeat.workers().values()) - {site_model.bundle().version}:
        logger.info("Waiting for the workers of model %s to stop: a site has one model.", min(others))
        return False
    heartbeat.beat()
    return True


def _sweep() -> None:
    if heartbeat.is_first("sweep", 0.9 * periodic.SECONDS):
        sweep()
