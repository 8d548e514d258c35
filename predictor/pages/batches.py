"""These pages let a visitor upload a table, choose its columns and see its outcome."""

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
from inkling.files.text_table import column_names

from ..batches import lifecycle, outcome
from ..guards import throttle
from ..guards.api import status_of
from ..models import Batch
from ..shared import uploads, visitors
from ..submissions import downloads, erasure
from .charts import distributions

_SAMPLE_ROWS = 3


@require_http_methods(["GET", "HEAD", "POST"])
def batch_list(request: HttpRequest) -> HttpResponse:
    error = None
    if request.method == "POST":
        try:
            throttle.count_request(throttle.client_of(request))
            draft = lifecycle.read_draft(request.FILES.get("table"), visitors.id_of(request.COOKIES))
            draft.save()
            return redirect("pages:batch", draft.id)
        except InputError as refusal:
            error = refusal
    owned = Batch.objects.filter(visitor=visitors.id_for_queries(request))
    context = {
        "batches": owned.defer("table", "findings").order_by("-created_at"),
        "error": error,
        "table_suffixes": ",".join(uploads.TABLE_SUFFIXES),
        "max_rows": f"{lifecycle.MAX_ROWS:,}",
        "max_unpacked": MAX_UNPACKED_MB,
    }
    return render(request, "batches.html", context, status=status_of(error))


@require_safe
def example(request: HttpRequest) -> HttpResponse:
    return downloads.attachment(EXAMPLE.read_bytes(), EXAMPLE.name)


@require_http_methods(["GET", "HEAD", "POST"])
def batch_page(request: HttpRequest, key: UUID) -> HttpResponse:
    batch = get_object_or_404(Batch, id=key)
    error = None
    if request.method == "POST":
        try:
            return _handle_action(request, batch)
        except InputError as refusal:
            error = refusal
    context: dict[str, Any] = {"batch": batch, "error": error, "table_suffixes": ",".join(uploads.TABLE_SUFFIXES)}
    if batch.table:
        context |= _columns_context(request, batch.table)
    elif outcome.has_ended(batch):
        context |= _findings_context(batch)
    response = render(request, "batch.html", context, status=status_of(error))
    return visitors.mark_seen(request, response) if outcome.has_ended(batch) else response


def _handle_action(request: HttpRequest, batch: Batch) -> HttpResponse:
    match request.POST.get("action"):
        case "start" if batch.table:
            lifecycle.start(batch, _chosen_columns(request), "by_author" in request.POST, request.FILES.get("gold"))
        case "gold" if outcome.has_ended(batch):
            throttle.count_request(throttle.client_of(request))
            lifecycle.add_gold(batch, request.FILES.get("gold"))
        case "cancel":
            lifecycle.cancel(batch)
        case "delete":
            erasure.erase_one(batch)
            return redirect("pages:batches")
    return redirect("pages:batch", batch.id)


def _chosen_columns(request: HttpRequest) -> dict[str, int]:
    """Return the index of the column that the form gives each role."""
    indexes = {}
    for role in lifecycle.roles():
        value = request.POST.get(role, "")
        if value.isdecimal() and len(value) < 4:
            indexes[role] = int(value)
    return indexes


def _columns_context(request: HttpRequest, table: dict[str, Any]) -> dict[str, Any]:
    header = [name.strip() or f"Column {number}" for number, name in enumerate(table["header"], 1)]
    # Where two columns have a role's name, the visitor chooses.
    recognised = {
        role: str(indexes[0]) for role, indexes in columns.recognise(table["header"]).items() if len(indexes) == 1
    }
    chosen = request.POST or recognised
    roles = [
        {
            "key": role,
            "name": role.replace("_", " "),
            "column": chosen.get(role, ""),
            "is_label": role in columns.LABELS,
        }
        for role in lifecycle.roles()
    ]
    padding = [""] * len(header)
    sample = [(cells + padding)[: len(header)] for _, cells in table["rows"][:_SAMPLE_ROWS]]
    has_labels = any(role["is_label"] and role["column"] for role in roles)
    return {"header": header, "sample": sample, "roles": roles, "has_labels": has_labels}


def _findings_context(batch: Batch) -> dict[str, Any]:
    findings = outcome.findings(batch)
    sections = []
    for section in (findings["evaluation"] or {}).get("sections", []):
        figures = Figures.model_validate(section["figures"])
        rows = report.figure_rows(figures)
        if figures.tracks:
            rows += [
                {"trait": f"{name}, {track}", "r": published[track]}
                for name, published in wassa.PUBLISHED.items()
                for track in figures.tracks
            ]
        header = column_names(rows)
        cells = [[row.get(name, "") for name in header] for row in rows]
        sections.append({"title": section["title"], "size": report.size_of(figures), "header": header, "rows": cells})
    return {
        **findings,
        "distributions": distributions(findings["distributions"]),
        "sections": sections,
        "legend": report.LEGEND,
        "formats": outcome.formats(batch),
        "unscored": batch.total - batch.scored + batch.refused,
    }


@require_safe
def download(request: HttpRequest, key: UUID, file_format: str) -> HttpResponse:
    batch = get_object_or_404(Batch, id=key)
    try:
        content = outcome.file_of(batch, file_format)
    except InputError:
        raise Http404 from None
    return downloads.attachment(content, outcome.FILE_NAMES[file_format])
