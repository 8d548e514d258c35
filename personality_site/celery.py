"""A site with Redis sends its jobs through Celery. A message holds a row's id, never a text."""

from celery import Celery
from django.conf import settings

TASK_NAME = "inkling.take"
URGENT_QUEUE, BULK_QUEUE = "inkling.urgent", "inkling.bulk"

app = Celery("inkling", broker=settings.REDIS_URL, fixups=[])
app.conf.update(
    task_queues={URGENT_QUEUE: {}, BULK_QUEUE: {}},
    task_default_queue=URGENT_QUEUE,
    task_ignore_result=True,
    task_acks_late=True,
    task_reject_on_worker_lost=True,
    task_publish_retry=False,  # the sweep sends it again
    broker_transport_options={
        "queue_order_strategy": "priority",
        "visibility_timeout": 300,
        "max_retries": 0,
        "socket_connect_timeout": 2,
        "socket_timeout": 5,
        "socket_keepalive": True,
    },
    broker_connection_max_retries=None,
    broker_connection_retry_on_startup=True,
    worker_cancel_long_running_tasks_on_connection_loss=False,
    worker_enable_prefetch_count_reduction=False,
    worker_enable_remote_control=False,
    worker_hijack_root_logger=False,
    worker_prefetch_multiplier=1,
    worker_redirect_stdouts=False,
)
