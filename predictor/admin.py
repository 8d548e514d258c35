from django.contrib import admin
from django.http import HttpRequest
from django.template.loader import render_to_string
from django.utils.text import Truncator

from .models import Submission
from .scoring.traits import TRAITS


@admin.register(Submission)
class SubmissionAdmin(admin.ModelAdmin):  # type: ignore[type-arg]
    """Submissions can be read and deleted, but neither added nor edited."""

    list_display = ["created_at", "opening", "status", "words", "model"]
    list_filter = ["status", "model"]
    search_fields = ["text"]
    ordering = ["-created_at"]
    fieldsets = [
        (None, {"fields": ["text", "words", "prompt", "score_table", "remarks"]}),
        ("Record", {"fields": ["id", "status", "model", "created_at", "started_at", "completed_at", "attempts"]}),
    ]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Submission | None = None) -> bool:
        return False

    @admin.display(description="Text")
    def opening(self, submission: Submission) -> str:
        return Truncator(submission.text[:100]).chars(90)

    @admin.display(description="Scores and logits")
    def score_table(self, submission: Submission) -> str:
        rows = [
            {"name": TRAITS[trait].name, **score, "logits": [member["logits"][trait] for member in submission.members]}
            for trait, score in submission.scores.items()
        ]
        return render_to_string("admin/score_table.html", {"rows": rows, "members": submission.members})

    @admin.display(description="Notes")
    def remarks(self, submission: Submission) -> str:
        return " ".join(note["message"] for note in ([submission.error] if submission.error else submission.notes))
