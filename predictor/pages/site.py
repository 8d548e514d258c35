"""This context processor gives every template the site's model version and limits."""

from typing import Any

from django.conf import settings
from django.http import HttpRequest

from ..shared import site_model, uploads


def context(request: HttpRequest) -> dict[str, Any]:
    days = settings.INKLING_RETENTION_DAYS
    retention = "until you delete them"
    if days:
        unit = "day" if days == 1 else "days"
        retention = f"for {days:g} {unit}, or {retention}"
    return {"version": lambda: site_model.bundle().version, "retention": retention, "max_megabytes": uploads.MAX_MB}
