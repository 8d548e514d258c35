"""The site in figures. Each query reads an index or a bounded number of rows."""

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
    rows, bundle = Submission.objects, site_model.bundle()
    midnight = timezone.now().replace(hour=0, minute=0, second=0, microsecond=0)
    days = [midnight - timedelta(ago) for ago in reversed(range(DAYS))]
    volume = [rows.filter(created_at__gte=day, created_at__lt=day + timedelta(1)).count() for day in days]
    ticks = [{"label": f"{days[at]:%d %b}", "at": f"{100 * (at + 0.4) / DAYS:.1f}%"} for at in range(1, DAYS, 7)]

    done = rows.filter(status=Submission.Status.DONE).order_by("-created_at")[:RECENT]
    waits = [
        (end - start).total_seconds() * 1000 for start, end in done.values_list("queued_at", "completed_at") if end
    ]
    newest = Result.objects.order_by("-id").alias(json=Cast("content", JSONField()))
    contents = newest.values_list(KeyTransform("model", "json"), KeyTransform("scores", "json"))[:RECENT]
    scores = [own for model, own in contents if model == bundle.version]
    return {
        "statuses": _counts("status", Submission.Status.choices),
        "reviews": _counts("review", Submission.State.choices),
        "volume": {**bars(volume), "ticks": ticks, "total": sum(volume)},
        "latency": {name: np.percentile(waits, at) for name, at in [("median", 50), ("95th percentile", 95)] if waits},
        "timed": len(waits),
        "failures": rows.filter(status=Submission.Status.FAILED).defer("text").order_by("-created_at")[:10],
        "distributions": distributions(histograms(scores, bundle.manifest.scales())),
        "distributed": len(scores),
        "agreement": agreement.figures(),
        "studies": [
            {
                "name": name,
                "title": each.title,
                "count": corpus.exportable(name).count(),
                "link": request.build_absolute_uri(reverse("pages:study", args=[name])),
            }
            for name, each in offered().items()
        ],
    }


def _counts(field: str, choices: list[tuple[Any, Any]]) -> list[dict[str, Any]]:
    found = dict(Submission.objects.values_list(field).annotate(count=Count("*")).order_by())
    return [
        {"label": label, "count": found.get(value, 0), "query": f"{field}__exact={value}"} for value, label in choices
    ]
