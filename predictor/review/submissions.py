"""The admin for submissions has the review queue and a page for each submission."""

from typing import Any

from django import forms
from django.contrib import admin
from django.contrib.admin.helpers import ActionForm
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import path
from django.utils.text import Truncator

from inkling.core.notes import CODES
from inkling.files import sheets

from ..models import Submission
from ..pages import panel
from ..studies import consent, corpus
from ..studies.questionnaire import offered
from ..submissions import downloads
from . import actions, dashboard
from .read_only import ReadOnlyAdmin

Submissions = QuerySet[Submission]
State = Submission.State

_VERDICTS = {State.APPROVED: "Approve", State.FLAGGED: "Flag", State.REJECTED: "Reject"}


class CommentForm(ActionForm):
    comment = forms.CharField(required=False, max_length=2000)


class NoteFilter(admin.SimpleListFilter):
    title = parameter_name = "note"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [(code, code.replace("_", " ").capitalize()) for code in CODES]

    def queryset(self, request: HttpRequest, queryset: Submissions) -> Submissions:
        code = self.value()
        return queryset.filter(note_codes__contains=code) if code else queryset


class ResearchFilter(admin.SimpleListFilter):
    title = parameter_name = "research"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [("given", "Given to research")]

    def queryset(self, request: HttpRequest, queryset: Submissions) -> Submissions:
        return queryset & consent.given() if self.value() else queryset


def _verdict_action(state: State) -> Any:
    @admin.action(description=f"{_VERDICTS[state]} the selected submissions", permissions=["review"])
    def action(model_admin: "SubmissionAdmin", request: HttpRequest, rows: Submissions) -> None:
        count = actions.review(rows, state, request.user, request.POST.get("comment", "").strip())
        model_admin.message_user(request, f"{count:,} {state.value}.")

    action.__name__ = state.value
    return action


class SubmissionAdmin(ReadOnlyAdmin):
    list_display = ["created_at", "opening", "review", "status", "words", "note_codes", "source", "research"]
    list_filter = ["review", ResearchFilter, "created_at", "status", NoteFilter, "source", "model"]
    search_fields = ["text"]
    action_form = CommentForm
    actions = [*map(_verdict_action, _VERDICTS), "export", "score_again"]

    def has_review_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm("predictor.review_submission")

    @admin.display(description="Text")
    def opening(self, submission: Submission) -> str:
        return Truncator(submission.text[:100]).chars(90)

    @admin.display(description="Research")
    def research(self, submission: Submission) -> str:
        return "given" if submission.consented_at else ""

    @admin.action(description="Export the selected submissions as CSV", permissions=["view"])
    def export(self, request: HttpRequest, rows: Submissions) -> HttpResponseBase:
        return actions.export(rows)

    @admin.action(description="Score the selected submissions again", permissions=["review"])
    def score_again(self, request: HttpRequest, rows: Submissions) -> None:
        self.message_user(request, f"{actions.score_again(rows):,} will be scored again. Earlier results are kept.")

    def get_urls(self) -> list[Any]:
        return [
            path("dashboard/", self.admin_site.admin_view(self.dashboard), name="dashboard"),
            path("research/<slug:name>.csv", self.admin_site.admin_view(self.corpus), name="research"),
            *super().get_urls(),
        ]

    def _page(self, request: HttpRequest, template: str, title: str, context: dict[str, Any]) -> HttpResponse:
        shared = {**self.admin_site.each_context(request), "opts": self.opts, "title": title}
        return render(request, f"admin/{template}.html", shared | context)

    def dashboard(self, request: HttpRequest) -> HttpResponse:
        if not self.has_view_permission(request):
            raise PermissionDenied
        return self._page(request, "dashboard", "Dashboard", dashboard.figures(request))

    def corpus(self, request: HttpRequest, name: str) -> HttpResponse:
        if not self.has_view_permission(request):
            raise PermissionDenied
        if name not in offered():
            raise Http404
        return downloads.attachment(sheets.csv_bytes(corpus.header(name), corpus.rows(name)), f"inkling-{name}.csv")

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> HttpResponse:
        may_review = self.has_review_permission(request)
        if not self.has_view_permission(request) or (request.method == "POST" and not may_review):
            raise PermissionDenied
        submission = self.get_object(request, object_id)
        if submission is None:
            raise Http404
        if request.method == "POST":
            rows = Submission.objects.filter(id=submission.id)
            state = request.POST.get("state")
            if state in _VERDICTS:
                _verdict_action(State(state))(self, request, rows)
            elif state == "again":
                self.score_again(request, rows)
            return redirect(request.get_full_path())
        unreviewed = Submission.objects.filter(review=State.UNREVIEWED).exclude(id=submission.id)
        context = {
            "submission": submission,
            "panels": [
                {
                    "result": result.content,
                    "traits": panel.result_rows(submission, result),
                    "created_at": result.created_at,
                }
                for result in submission.results.order_by("-id")
            ],
            "reviews": submission.reviews.select_related("reviewer").order_by("-id"),
            "verdicts": _VERDICTS if may_review else {},
            "may_delete": self.has_delete_permission(request),
            "next_unreviewed": unreviewed.only("id").order_by("created_at").first(),
        }
        return self._page(request, "submission", str(submission), context)
