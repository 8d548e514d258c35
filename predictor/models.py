import uuid
from typing import Any

from django.db import models
from django.utils import timezone

from .clock import timestamp

RESULT_FIELDS = ("model", "words", "prompt", "scores", "members", "notes", "explanation", "demographic_effect")


class Submission(models.Model):
    """A text and what came of it. Holding the id is the right to read and delete it."""

    class Status(models.TextChoices):
        PENDING = "pending"
        DONE = "done"
        FAILED = "failed"

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    text = models.TextField()
    demographics = models.JSONField(default=dict)
    wants_effect = models.BooleanField(default=False)  # of the demographics
    status = models.CharField(max_length=10, choices=Status, default=Status.PENDING, db_index=True)
    attempts = models.PositiveSmallIntegerField(default=0)
    created_at = models.DateTimeField(default=timezone.now, db_index=True)
    started_at = models.DateTimeField(null=True)
    completed_at = models.DateTimeField(null=True)

    model = models.CharField(max_length=100, blank=True)
    words = models.PositiveIntegerField(null=True)
    prompt = models.TextField(blank=True)
    scores = models.JSONField(default=dict)
    members = models.JSONField(default=list)
    notes = models.JSONField(default=list)
    explanation = models.JSONField(null=True)
    demographic_effect = models.JSONField(null=True)
    error = models.JSONField(null=True)

    def __str__(self) -> str:
        # The admin's history keeps this string after a deletion, so it holds none of the text.
        return f"Submission of {timestamp(self.created_at)}"

    def as_json(self) -> dict[str, Any]:
        described = {"id": str(self.id), "status": self.status, "created_at": timestamp(self.created_at)}
        if self.completed_at is None:
            return described
        outcome = ("error",) if self.error else RESULT_FIELDS
        return {**described, "completed_at": timestamp(self.completed_at), **{f: getattr(self, f) for f in outcome}}
