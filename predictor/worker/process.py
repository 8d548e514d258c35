"""In the `worker` command, Celery takes jobs from Redis, and the same scheduler as in `serve` runs them."""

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
from personality_site.celery import TASK_NAME, app

from ..shared import notices, site_model
from . import claims, dispatch, heartbeat, periodic, preview
from .batch import BatchJob
from .scheduler import Priority, scheduler, scoring
from .submission import SubmissionJob
from .sweep import sweep

logger = logging.getLogger(__name__)

_JOB_CLASSES: dict[str, type[SubmissionJob | BatchJob]] = {SubmissionJob.kind: SubmissionJob, BatchJob.kind: BatchJob}
_POLL_SECONDS = 0.004


def receive_job(kind: str, key: str, priority: int) -> None:
    """Hand a job from Celery to the scheduler.

    Celery fetches the next job when this returns, so it returns once a thread is idle, or sooner if a submission is
    waiting in Redis and every submission here has been started.
    """
    scheduler.enqueue(_JOB_CLASSES[kind](UUID(key)), Priority(priority))
    while not scheduler.wait_for_idle_thread(_POLL_SECONDS) and state.should_stop is None:
        with suppress(RedisError):
            if not scheduler.has_unstarted_submission() and dispatch.is_waiting(Priority.SUBMISSION):
                return


def is_alive_here() -> bool:
    """Return whether a usable worker is alive on this host."""
    return bool(periodic.attempt(lambda: any(name.startswith(claims.HOST) for name in heartbeat.usable_workers())))


def work(threads: int) -> None:
    with scoring(threads):
        _run_celery()


def _run_celery() -> None:
    while not periodic.attempt(_may_join):
        time.sleep(periodic.INTERVAL_SECONDS)

    loop = asyncio.new_event_loop()
    notices.use_loop(loop)
    Thread(target=loop.run_until_complete, args=(preview.listen(),), name="notices", daemon=True).start()
    app.task(name=TASK_NAME)(receive_job)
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
    """Join the site's workers, unless the database is not migrated yet or they serve another model."""
    migrations = MigrationExecutor(connection)
    if migrations.migration_plan(migrations.loader.graph.leaf_nodes()):
        logger.info("Waiting for `serve` or `migrate` to set up the database. Both need this worker's DATABASE_URL.")
        return False
    if other_models := set(heartbeat.workers().values()) - {site_model.bundle().version}:
        logger.info("Waiting for the workers of model %s to stop: a site has one model.", min(other_models))
        return False
    heartbeat.beat()
    return True


def _sweep() -> None:
    if heartbeat.acquire_lease("sweep", 0.9 * periodic.INTERVAL_SECONDS):
        sweep()
