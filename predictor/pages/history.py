"""A browser's own results."""

from collections.abc import Callable
from contextlib import suppress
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

Rows = QuerySet[Submission]

_PAGE = 50


@require_http_methods(["GET", "HEAD", "POST"])
def result(request: HttpRequest, key: UUID) -> HttpResponse:
    submission, visitor, error = get_object_or_404(Submission, id=key), visitors.of(request.COOKIES), None
    if request.method == "POST":
        try:
            return _act(request, submission, is_own=bool(visitor) and visitor == submission.visitor)
        except InputError as refused:
            error = refused
    found = submission.result()
    context = panel.of(submission, found, visitor) if found else {"submission": submission}
    context |= {"error": error, "has_sample": consent.has_sample(submission)}
    response = render(request, "result.html", context, status=status_of(error))
    if submission.status == Submission.Status.PENDING:
        response["Refresh"] = "2"
    return visitors.mark_seen(request, response)


def _act(request: HttpRequest, submission: Submission, is_own: bool) -> HttpResponse:
    """Whoever holds the id may delete it, but consent is its writer's alone."""
    match request.POST.get("action"):
        case "delete":
            erasure.erase_one(submission)
            return redirect("pages:history")
        case "give" if is_own:
            consent.give(submission, "agrees" in request.POST, "wrote_it" in request.POST)
        case "withdraw" if is_own:
            consent.withdraw(Submission.objects.filter(id=submission.id))
        case _:
            raise PermissionDenied
    return redirect("pages:result", submission.id)


@require_safe
def download(request: HttpRequest, key: UUID, form: str) -> HttpResponse:
    if form not in ("csv", "json"):
        raise Http404
    return downloads.submissions_file([get_object_or_404(Submission, id=key)], form)


@require_http_methods(["GET", "HEAD", "POST"])
def history(request: HttpRequest) -> HttpResponse:
    own = Submission.objects.filter(visitor=visitors.of(request.COOKIES) or "nobody").order_by("-created_at")
    keys, error = _keys(request.POST.getlist("id")), None
    if action := _ACTIONS.get(request.POST.get("action", "")):
        try:
            return action(request, own, own.filter(id__in=keys))
        except InputError as refused:
            error = refused
    page = Paginator(own.defer("text").annotate(opening=Left("text", 200)), _PAGE).get_page(request.GET.get("page"))
    context = {"page": page, "keys": keys, "given": (own & consent.given()).count(), "error": error}
    return render(request, "history.html", context, status=status_of(error))


def _keys(values: list[str]) -> list[UUID]:
    with suppress(ValueError):
        return [UUID(value) for value in values]
    return []


def _need(enough: bool, message: str) -> None:
    if not enough:
        raise InputError("invalid_request", message)


def _compare(request: HttpRequest, own: Rows, chosen: Rows) -> HttpResponse:
    _need(len(chosen) == 2 and all(row.result() for row in chosen), "Tick two finished results to compare.")
    return redirect("pages:compare", chosen[1].id, chosen[0].id)


def _pool(request: HttpRequest, own: Rows, chosen: Rows) -> HttpResponse:
    texts = list(dict.fromkeys(text for row in reversed(chosen) for text in row.texts))
    _need(len(texts) > 1, "Tick two or more different texts by one author.")
    given = demographics.merge([row.demographics for row in chosen])
    _need(all(row.demographics.items() <= given.items() for row in chosen), "These differ in their demographics.")
    message = {"texts": texts, "demographics": given, "demographic_effect": True}
    client, visitor = throttle.client_of(request), visitors.of(request.COOKIES)
    submission = async_to_sync(intake.draft)(message, Submission.Source.PAGE, client, visitor)
    async_to_sync(intake.accept_and_wait)(submission)
    return redirect("pages:result", submission.id)


def _delete(request: HttpRequest, own: Rows, chosen: Rows) -> HttpResponse:
    _need(chosen.exists(), "Tick the results to delete.")
    erasure.erase(chosen)
    return redirect("pages:history")


def _delete_all(request: HttpRequest, own: Rows, chosen: Rows) -> HttpResponse:
    erasure.erase(own)
    erasure.erase(Answers.objects.filter(visitor=visitors.of(request.COOKIES)))
    return redirect("pages:history")


def _withdraw_all(request: HttpRequest, own: Rows, chosen: Rows) -> HttpResponse:
    consent.withdraw(own)
    return redirect("pages:history")


_ACTIONS: dict[str, Callable[[HttpRequest, Rows, Rows], HttpResponse]] = {
    "compare": _compare,
    "pool": _pool,
    "delete": _delete,
    "delete-all": _delete_all,
    "withdraw-all": _withdraw_all,
    "csv": lambda _, own, chosen: downloads.submissions_file(chosen or own, "csv"),
    "json": lambda _, own, chosen: downloads.submissions_file(chosen or own, "json"),
}


@require_safe
def compare(request: HttpRequest, first: UUID, second: UUID) -> HttpResponse:
    pair = [get_object_or_404(Submission, id=key) for key in (first, second)]
    one, other = (row.result() for row in pair)
    if not (one and other):
        raise Http404
    # Two models may have other traits, or other scales.
    scales = {
        k: s for k, s in one.scales.items() if all(other.scales.get(k, {}).get(e) == s[e] for e in ("low", "high"))
    }
    rows = panel.traits(one.content["scores"], scales)
    for row in rows:
        row["other"] = panel.mark(other.content["scores"][row["key"]], scales[row["key"]])
        row["difference"] = panel.signed(row["other"]["score"] - row["mark"]["score"])
    return visitors.mark_seen(request, render(request, "compare.html", {"pair": pair, "traits": rows}))
