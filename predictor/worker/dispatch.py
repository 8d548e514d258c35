"""Jobs are sent to Celery, or without Redis to this process's scheduler. If one is lost, the sweep finds its row."""

from concurrent.futures import ThreadPoolExecutor
from typing import Protocol

from django.conf import settings

from . import heartbeat
from .scheduler import Job, Priority, scheduler

# Nobody waits for Redis, and no visitor's text waits behind the sending of bulk work.
_SENDERS = {priority: ThreadPoolExecutor(1, "sender") for priority in (Priority.SUBMISSION, Priority.BULK)}


class StoredJob(Job, Protocol):
    """A stored job's work is in the database, so another process can rebuild the job from its kind and key."""

    kind: str


def send(job: StoredJob, priority: Priority) -> None:
    if settings.REDIS_URL:
        _SENDERS[priority].submit(_to_celery, job.kind, job.key.hex, priority)
    else:
        scheduler.enqueue(job, priority)


def is_waiting(priority: Priority) -> bool:
    """Return whether any job of this priority is still queued."""
    if settings.REDIS_URL:
        return bool(heartbeat.redis().llen(_queue_name(priority)))
    return scheduler.has_unfinished(priority)


def stop() -> None:
    for sender in _SENDERS.values():
        sender.shutdown(wait=False, cancel_futures=True)


def _queue_name(priority: Priority) -> str:
    from personality_site.celery import BULK_QUEUE, URGENT_QUEUE  # a site without Redis is spared Celery

    return BULK_QUEUE if priority == Priority.BULK else URGENT_QUEUE


def _to_celery(kind: str, key: str, priority: Priority) -> None:
    from personality_site.celery import TASK_NAME, app

    app.send_task(TASK_NAME, [kind, key, int(priority)], queue=_queue_name(priority), ignore_result=True)
