"""The dashboard shows the site in figures. Each query reads an index or a bounded number of rows."""

from datetime import timedelta
from typing import Any

import numpy as np
from django.db.models import Count, JSONField
from django.db.models.fields.json import KeyTransform
from django.db.models.functions import Cast
from django.http import HttpRequest
from django.urls import reverse
from django.utils import timezone

from ..models import Result, Submission
from ..pages.charts import bars, distributions
from ..shared import site_model
from ..shared.histograms import histograms
from ..studies import agreement, corpus
from ..studies.questionnaire import offered

DAYS = 30
RECENT = 1000


def figures(request: HttpRequest) -> dict[str, Any]:
    bundle = site_model.bundle()
    latencies = _recent_latencies()
    percentiles = {}
    if latencies:
        percentiles = {"median": np.percentile(latencies, 50), "95th percentile": np.percentile(latencies, 95)}
    scores = _recent_scores(bundle.version)
    failures = Submission.objects.filter(status=Submission.Status.FAILED).defer("text").order_by("-created_at")
    return {
        "statuses": _counts("status", Submission.Status.choices),
        "reviews": _counts("review", Submission.State.choices),
        "volume": _volume_chart(),
        "latency": percentiles,
        "latency_count": len(latencies),
        "failures": failures[:10],
        "distributions": distributions(histograms(scores, bundle.manifest.scales())),
        "score_count": len(scores),
        "agreement": agreement.figures(),
        "studies": [
            {
                "name": name,
                "title": questionnaire.title,
                "count": corpus.exportable(name).count(),
                "link": request.build_absolute_uri(reverse("pages:study", args=[name])),
            }
            for name, questionnaire in offered().items()
        ],
    }


def _volume_chart() -> dict[str, Any]:
    midnight = timezone.now().replace(hour=0, minute=0, second=0, microsecond=0)
    days = [midnight - timedelta(ago) for ago in reversed(range(DAYS))]
    counts = [Submission.objects.filter(created_at__gte=day, created_at__lt=day + timedelta(1)).count() for day in days]
    ticks = [
        {"label": f"{days[index]:%d %b}", "position": f"{100 * (index + 0.4) / DAYS:.1f}%"}
        for index in range(1, DAYS, 7)
    ]
    return {**bars(counts), "ticks": ticks, "total": sum(counts)}


def _recent_latencies() -> list[float]:
    """Return the milliseconds from queue to result of the latest finished submissions."""
    done = Submission.objects.filter(status=Submission.Status.DONE).order_by("-created_at")[:RECENT]
    return [(end - start).total_seconds() * 1000 for start, end in done.values_list("queued_at", "completed_at") if end]


def _recent_scores(version: str) -> list[Any]:
    """Return this model's scores among the latest results. The database extracts them, as whole results are large."""
    newest = Result.objects.order_by("-id").alias(json=Cast("content", JSONField()))
    contents = newest.values_list(KeyTransform("model", "json"), KeyTransform("scores", "json"))[:RECENT]
    return [scores for model, scores in contents if model == version]


def _counts(field: str, choices: list[tuple[Any, Any]]) -> list[dict[str, Any]]:
    counts = dict(Submission.objects.values_list(field).annotate(count=Count("*")).order_by())
    return [
        {"label": label, "count": counts.get(value, 0), "query": f"{field}__exact={value}"} for value, label in choices
    ]
