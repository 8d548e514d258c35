"""What every page knows about the site."""

from typing import Any

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from .. import site_model, uploads, worker


def context(request: HttpRequest) -> dict[str, Any]:
    days = settings.INKLING_RETENTION_DAYS
    kept = f"for {days:g} day{'s' * (days != 1)}, or until you delete them" if days else "until you delete them"
    return {"version": lambda: site_model.bundle().version, "kept": kept, "max_megabytes": uploads.MAX_MB}


@require_safe
@never_cache
def ready(request: HttpRequest) -> HttpResponse:
    is_ready = worker.is_running()
    return HttpResponse("ready" if is_ready else "no worker", "text/plain", status=200 if is_ready else 503)
