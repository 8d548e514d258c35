"""Uploading a table, choosing its columns, and what came of it."""

from typing import Any
from uuid import UUID

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_http_methods, require_safe

from inkling.core.errors import InputError
from inkling.core.paths import EXAMPLE
from inkling.evaluation import report
from inkling.evaluation.stored import Figures
from inkling.files import columns, wassa
from inkling.files.documents import MAX_UNPACKED_MB

from ..batches import lifecycle, outcome
from ..guards import throttle
from ..guards.api import status_of
from ..models import Batch
from ..shared import uploads, visitors
from ..submissions import downloads, erasure
from .charts import distributions

_SAMPLE_ROWS = 3


@require_http_methods(["GET", "HEAD", "POST"])
def batches(request: HttpRequest) -> HttpResponse:
    visitor, error = visitors.of(request.COOKIES), None
    if request.method == "POST":
        try:
            throttle.spend(throttle.client_of(request))
            draft = lifecycle.read(request.FILES.get("table"), visitor)
            draft.save()
            return redirect("pages:batch", draft.id)
        except InputError as refused:
            error = refused
    context = {
        "batches": Batch.objects.filter(visitor=visitor or "nobody").defer("table", "findings").order_by("-created_at"),
        "error": error,
        "tables": ",".join(uploads.TABLES),
        "max_rows": f"{lifecycle.MAX_ROWS:,}",
        "max_unpacked": MAX_UNPACKED_MB,
    }
    return render(request, "batches.html", context, status=status_of(error))


@require_safe
def example(request: HttpRequest) -> HttpResponse:
    return downloads.attachment(EXAMPLE.read_bytes(), EXAMPLE.name)


@require_http_methods(["GET", "HEAD", "POST"])
def batch(request: HttpRequest, key: UUID) -> HttpResponse:
    own, error = get_object_or_404(Batch, id=key), None
    if request.method == "POST":
        try:
            return _act(request, own)
        except InputError as refused:
            error = refused
    context: dict[str, Any] = {"batch": own, "error": error, "tables": ",".join(uploads.TABLES)}
    if own.table:
        context |= _columns(request, own.table)
    elif outcome.is_over(own):
        context |= _findings(own)
    response = render(request, "batch.html", context, status=status_of(error))
    return visitors.mark_seen(request, response) if outcome.is_over(own) else response


def _act(request: HttpRequest, own: Batch) -> HttpResponse:
    match request.POST.get("action"):
        case "start" if own.table:
            places = {r: int(v) for r in lifecycle.roles() if (v := request.POST.get(r, "")).isdecimal() and len(v) < 4}
            lifecycle.start(own, places, "by_author" in request.POST, request.FILES.get("gold"))
        case "gold" if outcome.is_over(own):
            throttle.spend(throttle.client_of(request))
            lifecycle.add_gold(own, request.FILES.get("gold"))
        case "cancel":
            lifecycle.cancel(own)
        case "delete":
            erasure.erase_one(own)
            return redirect("pages:batches")
    return redirect("pages:batch", own.id)


def _columns(request: HttpRequest, table: dict[str, Any]) -> dict[str, Any]:
    header = [name.strip() or f"Column {place}" for place, name in enumerate(table["header"], 1)]
    # Where two columns have a role's name, the visitor chooses.
    found = {role: str(places[0]) for role, places in columns.recognise(table["header"]).items() if len(places) == 1}
    chosen = request.POST or found
    roles = [
        {"key": role, "name": role.replace("_", " "), "place": chosen.get(role, ""), "is_label": role in columns.LABELS}
        for role in lifecycle.roles()
    ]
    sample = [(cells + [""] * len(header))[: len(header)] for _, cells in table["rows"][:_SAMPLE_ROWS]]
    has_labels = any(role["is_label"] and role["place"] for role in roles)
    return {"header": header, "sample": sample, "roles": roles, "has_labels": has_labels}


def _findings(own: Batch) -> dict[str, Any]:
    found = outcome.findings(own)
    sections = []
    for section in (found["evaluation"] or {}).get("sections", []):
        figures = Figures.model_validate(section["figures"])
        rows = report.figure_rows(figures)
        if figures.tracks:
            rows += [
                {"trait": f"{name}, {t}", "r": r[t]} for name, r in wassa.PUBLISHED.items() for t in figures.tracks
            ]
        header = list(dict.fromkeys(name for row in rows for name in row))
        cells = [[row.get(name, "") for name in header] for row in rows]
        sections.append({"title": section["title"], "size": report.size_of(figures), "header": header, "rows": cells})
    return {
        **found,
        "distributions": distributions(found["distributions"]),
        "sections": sections,
        "legend": report.LEGEND,
        "formats": outcome.formats(own),
        "unscored": own.total - own.scored + own.refused,
    }


@require_safe
def download(request: HttpRequest, key: UUID, form: str) -> HttpResponse:
    try:
        return downloads.attachment(outcome.file_of(get_object_or_404(Batch, id=key), form), outcome.FILE_NAMES[form])
    except InputError:
        raise Http404 from None
