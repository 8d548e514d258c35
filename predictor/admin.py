from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.urls import reverse

from .models import Batch, Submission
from .review.read_only import ReadOnlyAdmin
from .review.submissions import SubmissionAdmin

admin.site.site_header = admin.site.site_title = "Inkling"
admin.site.register(Submission, SubmissionAdmin)


@admin.register(Batch)
class BatchAdmin(ReadOnlyAdmin):
    list_display = fields = ["created_at", "name", "status", "total", "scored", "refused", "model"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        return super().get_queryset(request).defer("table", "findings")

    def view_on_site(self, batch: Batch) -> str:  # type: ignore[override]
        return reverse("pages:batch", args=[batch.id])
