from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.urls import reverse

from .models import Batch, Submission
from .review.read_only import ReadOnlyAdmin
from .review.submissions import SubmissionAdmin

admin.site.site_header = admin.site.site_title = "Inkling"
admin.site.enable_nav_sidebar = False  # the queue needs the width
admin.site.register(Submission, SubmissionAdmin)


@admin.register(Batch)
class BatchAdmin(ReadOnlyAdmin):
    list_display = ("created_at", "name", "status", "total", "scored", "refused", "model")
    fields = list_display

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        return super().get_queryset(request).defer("table", "findings")

    def view_on_site(self, batch: Batch) -> str:
        return reverse("pages:batch", args=[batch.id])
