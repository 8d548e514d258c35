"""A supervisor polls the health checks, and Prometheus scrapes the metrics."""

from collections.abc import Iterator
from contextlib import suppress

from django import db
from django.conf import settings
from django.http import Http404, HttpRequest, HttpResponse
from django.utils import timezone
from django.utils.crypto import constant_time_compare
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe
from prometheus_client import CONTENT_TYPE_LATEST, REGISTRY, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector
from redis import RedisError

from ..models import Submission
from ..shared import backlog, site_model
from ..worker import heartbeat


@require_safe
@never_cache
async def alive(request: HttpRequest) -> HttpResponse:
    return HttpResponse("alive", "text/plain")


@require_safe
@never_cache
def ready(request: HttpRequest) -> HttpResponse:
    try:
        Submission.objects.exists()
        problem = "" if heartbeat.usable_workers() else f"no worker with model {site_model.bundle().version}"
    except db.Error:
        problem = "no database"
    except RedisError:
        problem = "no Redis"
    response = HttpResponse(problem or "ready", "text/plain", status=503 if problem else 200)
    response._has_been_logged = True  # type: ignore[attr-defined]  # or Django would log each probe as an error
    return response


@require_safe
@never_cache
def metrics(request: HttpRequest) -> HttpResponse:
    token = settings.INKLING_METRICS_TOKEN
    if not (token and constant_time_compare(request.headers.get("Authorization", ""), f"Bearer {token}")):
        raise Http404
    return HttpResponse(generate_latest(REGISTRY) + generate_latest(_SiteCollector()), CONTENT_TYPE_LATEST)


class _SiteCollector(Collector):
    """These figures are the whole site's, the same from every web process. What cannot be read is left out."""

    def collect(self) -> Iterator[GaugeMetricFamily]:
        with suppress(RedisError):
            yield GaugeMetricFamily("inkling_workers", "Live workers", len(heartbeat.usable_workers()))
        with suppress(db.Error):
            pending = backlog.pending_submissions()
            now = timezone.now()
            oldest = pending.order_by("queued_at").values_list("queued_at", flat=True).first() or now
            yield GaugeMetricFamily("inkling_backlog_submissions", "Unfinished submissions", pending.count())
            yield GaugeMetricFamily("inkling_backlog_seconds", "The age of the oldest", (now - oldest).total_seconds())
            yield GaugeMetricFamily("inkling_backlog_rows", "Unscored rows of batches", backlog.unscored_row_count())
