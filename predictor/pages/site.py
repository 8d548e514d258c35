"""What every page knows about the site."""

from typing import Any

from django.conf import settings
from django.http import HttpRequest

from ..shared import site_model, uploads


def context(request: HttpRequest) -> dict[str, Any]:
    days = settings.INKLING_RETENTION_DAYS
    kept = f"for {days:g} day{'s' * (days != 1)}, or until you delete them" if days else "until you delete them"
    return {"version": lambda: site_model.bundle().version, "kept": kept, "max_megabytes": uploads.MAX_MB}
