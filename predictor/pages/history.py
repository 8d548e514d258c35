"""These pages show, compare, pool and delete a browser's results."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any
from uuid import UUID

from asgiref.sync import async_to_sync
from django.core.exceptions import PermissionDenied
from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.db.models.functions import Left
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_http_methods, require_safe

from inkling.core import demographics
from inkling.core.errors import InputError

from ..guards import throttle
from ..guards.api import status_of
from ..models import Answers, Submission
from ..shared import visitors
from ..studies import consent
from ..submissions import downloads, erasure, intake
from . import panel

Submissions = QuerySet[Submission]

_PAGE_SIZE = 50


@require_http_methods(["GET", "HEAD", "POST"])
def result(request: HttpRequest, key: UUID) -> HttpResponse:
    submission = get_object_or_404(Submission, id=key)
    visitor = visitors.id_of(request.COOKIES)
    error = None
    is_owner = submission.is_owned_by(visitor)
    if request.method == "POST":
        try:
            return _handle_result_action(request, submission, is_owner)
        except InputError as refusal:
            error = refusal
    latest = submission.latest_result()
    context: dict[str, Any] = {"submission": submission, "error": error}
    if latest:
        context |= panel.result_context(submission, latest, visitor)
    if latest and is_owner and not submission.consented_at:  # only then does the page ask for consent
        context["has_sample"] = consent.has_sample(submission)
    response = render(request, "result.html", context, status=status_of(error))
    if submission.status == Submission.Status.PENDING:
        response["Refresh"] = "2"
    return visitors.mark_seen(request, response)


def _handle_result_action(request: HttpRequest, submission: Submission, is_owner: bool) -> HttpResponse:
    """Carry out a form's action. Whoever holds the id may delete the submission, but only its owner may consent."""
    match request.POST.get("action"):
        case "delete":
            erasure.erase_one(submission)
            return redirect("pages:history")
        case "give" if is_owner:
            consent.give(submission, "agrees" in request.POST, "wrote_it" in request.POST)
        case "withdraw" if is_owner:
            consent.withdraw(Submission.objects.filter(id=submission.id))
        case _:
            raise PermissionDenied
    return redirect("pages:result", submission.id)


@require_safe
def download(request: HttpRequest, key: UUID, file_format: str) -> HttpResponse:
    if file_format not in ("csv", "json"):
        raise Http404
    return downloads.submissions_file([get_object_or_404(Submission, id=key)], file_format)


@require_http_methods(["GET", "HEAD", "POST"])
def history(request: HttpRequest) -> HttpResponse:
    owned = Submission.objects.filter(visitor=visitors.id_for_queries(request)).order_by("-created_at")
    ticked_ids = _parse_ids(request.POST.getlist("id"))
    error = None
    if action := _ACTIONS.get(request.POST.get("action", "")):
        try:
            return action(request, owned, owned.filter(id__in=ticked_ids))
        except InputError as refusal:
            error = refusal
    openings = owned.defer("text").annotate(opening=Left("text", 200))
    page = Paginator(openings, _PAGE_SIZE).get_page(request.GET.get("page"))
    context = {
        "page": page,
        "ticked_ids": ticked_ids,
        "consented_count": (owned & consent.given()).count(),
        "error": error,
    }
    return render(request, "history.html", context, status=status_of(error))


def _parse_ids(values: list[str]) -> list[UUID]:
    """Return no ids at all if any of them is malformed."""
    with suppress(ValueError):
        return [UUID(value) for value in values]
    return []


def _require(condition: bool, message: str) -> None:
    if not condition:
        raise InputError("invalid_request", message)


def _compare(request: HttpRequest, owned: Submissions, ticked: Submissions) -> HttpResponse:
    _require(len(ticked) == 2 and all(row.latest_result() for row in ticked), "Tick two finished results to compare.")
    return redirect("pages:compare", ticked[1].id, ticked[0].id)


def _pool(request: HttpRequest, owned: Submissions, ticked: Submissions) -> HttpResponse:
    texts = list(dict.fromkeys(text for submission in reversed(ticked) for text in submission.texts))
    _require(len(texts) > 1, "Tick two or more different texts by one author.")
    merged = demographics.merge([submission.demographics for submission in ticked])
    all_agree = all(submission.demographics.items() <= merged.items() for submission in ticked)
    _require(all_agree, "These differ in their demographics.")
    message = {"texts": texts, "demographics": merged, "demographic_effect": True}
    client = throttle.client_of(request)
    visitor = visitors.id_of(request.COOKIES)
    submission = async_to_sync(intake.build_submission)(message, Submission.Source.PAGE, client, visitor)
    async_to_sync(intake.accept_and_wait)(submission)
    return redirect("pages:result", submission.id)


def _delete(request: HttpRequest, owned: Submissions, ticked: Submissions) -> HttpResponse:
    _require(ticked.exists(), "Tick the results to delete.")
    erasure.erase(ticked)
    return redirect("pages:history")


def _delete_all(request: HttpRequest, owned: Submissions, ticked: Submissions) -> HttpResponse:
    erasure.erase(owned)
    erasure.erase(Answers.objects.filter(visitor=visitors.id_of(request.COOKIES)))
    return redirect("pages:history")


def _withdraw_all(request: HttpRequest, owned: Submissions, ticked: Submissions) -> HttpResponse:
    consent.withdraw(owned)
    return redirect("pages:history")


_ACTIONS: dict[str, Callable[[HttpRequest, Submissions, Submissions], HttpResponse]] = {
    "compare": _compare,
    "pool": _pool,
    "delete": _delete,
    "delete-all": _delete_all,
    "withdraw-all": _withdraw_all,
    "csv": lambda _, owned, ticked: downloads.submissions_file(ticked or owned, "csv"),
    "json": lambda _, owned, ticked: downloads.submissions_file(ticked or owned, "json"),
}


@require_safe
def compare(request: HttpRequest, first: UUID, second: UUID) -> HttpResponse:
    pair = [get_object_or_404(Submission, id=key) for key in (first, second)]
    first_result, second_result = (submission.latest_result() for submission in pair)
    if not (first_result and second_result):
        raise Http404
    # Two models may have other traits, or other scales.
    shared_scales = {}
    for key, scale in first_result.scales.items():
        other = second_result.scales.get(key)
        if other and other["low"] == scale["low"] and other["high"] == scale["high"]:
            shared_scales[key] = scale
    rows = panel.trait_rows(first_result.content["scores"], shared_scales)
    for row in rows:
        row["other_mark"] = panel.score_mark(second_result.content["scores"][row["key"]], shared_scales[row["key"]])
        row["difference"] = panel.signed(row["other_mark"]["score"] - row["mark"]["score"])
    return visitors.mark_seen(request, render(request, "compare.html", {"pair": pair, "traits": rows}))
