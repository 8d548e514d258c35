"""Getting a job to a worker. If that fails, the sweep finds its row."""

from concurrent.futures import ThreadPoolExecutor

from django.conf import settings

from . import heartbeat, scheduler
from .scheduler import Task, Urgency

# Nobody waits for Redis, and no visitor's text waits behind the sending of bulk work.
_SENDERS = {urgency: ThreadPoolExecutor(1, "sender") for urgency in (Urgency.SUBMISSION, Urgency.BULK)}


def send(task: Task, urgency: Urgency) -> None:
    if settings.REDIS_URL:
        _SENDERS[urgency].submit(_to_celery, type(task).__name__, task.key.hex, urgency)
    else:
        scheduler.enqueue(task, urgency)


def is_waiting(urgency: Urgency) -> bool:
    """Whether any such job is on its way to a worker."""
    return bool(heartbeat.redis().llen(_queue(urgency))) if settings.REDIS_URL else scheduler.has(urgency)


def stop() -> None:
    for sender in _SENDERS.values():
        sender.shutdown(wait=False, cancel_futures=True)


def _queue(urgency: Urgency) -> str:
    from personality_site.celery import BULK, URGENT  # a site without Redis is spared Celery

    return BULK if urgency == Urgency.BULK else URGENT


def _to_celery(kind: str, key: str, urgency: Urgency) -> None:
    from personality_site.celery import TASK, app

    app.send_task(TASK, [kind, key, int(urgency)], queue=_queue(urgency), ignore_result=True)
