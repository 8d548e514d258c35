from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from ..submissions import erasure


class ReadOnlyAdmin(admin.ModelAdmin):  # type: ignore[type-arg]
    """Rows can be read and erased, but neither added nor edited."""

    ordering = ["-created_at", "-id"]
    list_per_page = 50
    show_full_result_count = False
    show_facets = admin.ShowFacets.NEVER

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def delete_model(self, request: HttpRequest, obj: Any) -> None:
        erasure.erase_one(obj)

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> None:
        erasure.erase(queryset)

    def response_delete(self, request: HttpRequest, obj_display: str, obj_id: Any) -> HttpResponse:
        """Return to the list. Django would send only those who may edit there."""
        super().response_delete(request, obj_display, obj_id)
        return redirect(f"admin:predictor_{self.opts.model_name}_changelist")

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        """Only count the objects, because listing every result and row would load them all."""
        return [], {self.opts.verbose_name_plural: len(objs)}, set(), []
