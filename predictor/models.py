import uuid
from typing import Any

from django.conf import settings
from django.db import models
from django.utils import timezone

from inkling.core.clock import timestamp

from .fields import JSONText

TEXT_BREAK = "\n\n"


class Submission(models.Model):
    """A submission is one text, or several by one author. Whoever holds its id may read and delete it."""

    class Status(models.TextChoices):
        PENDING = "pending"
        DONE = "done"
        FAILED = "failed"

    class Source(models.TextChoices):
        PAGE = "page"
        SOCKET = "socket"
        API = "api", "API"

    class State(models.TextChoices):
        UNREVIEWED = "unreviewed"
        APPROVED = "approved"
        FLAGGED = "flagged"
        REJECTED = "rejected"

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    visitor = models.CharField(max_length=64, blank=True, db_index=True)
    source = models.CharField(max_length=10, choices=Source)
    status = models.CharField(max_length=10, choices=Status, default=Status.PENDING)
    review = models.CharField(max_length=10, choices=State, default=State.UNREVIEWED)
    urgent = models.BooleanField(default=True)  # false once an administrator has it scored again
    attempts = models.PositiveSmallIntegerField(default=0)
    claim = models.CharField(max_length=40, blank=True, db_index=True)  # names the job that is scoring it
    created_at = models.DateTimeField(default=timezone.now)
    queued_at = models.DateTimeField(default=timezone.now)  # later than `created_at` if it is scored again
    started_at = models.DateTimeField(null=True)
    completed_at = models.DateTimeField(null=True)
    consented_at = models.DateTimeField("given to research", null=True, db_index=True)  # by the visitor who wrote it
    error = JSONText(null=True)

    # These are copied from the latest result, so that lists and filters need not read the large results table.
    model = models.CharField(max_length=100, blank=True, db_index=True)
    words = models.PositiveIntegerField(null=True)
    note_codes = models.CharField("notes", max_length=200, blank=True)

    demographics = JSONText(default=dict)
    wants_effect = models.BooleanField(default=False)  # whether the result reports the demographic effect
    lengths = JSONText(default=list)  # the length of each text but the last, by which `texts` splits `text`
    text = models.TextField()

    class Meta:
        permissions = [("review_submission", "Can review submissions")]
        indexes = [
            models.Index(fields=["created_at", "id"]),
            models.Index(fields=["status", "created_at"]),
            models.Index(fields=["status", "urgent", "queued_at"]),
            models.Index(fields=["review", "created_at"]),
        ]

    def __str__(self) -> str:
        # The admin's history keeps this string after a deletion, so it holds none of the text.
        return f"Submission of {timestamp(self.created_at)}"

    @property
    def texts(self) -> list[str]:
        texts, start = [], 0
        for length in self.lengths:
            texts.append(self.text[start : start + length])
            start += length + len(TEXT_BREAK)
        return [*texts, self.text[start:]]

    def is_owned_by(self, visitor: str) -> bool:
        """A submission that came with no cookie has no owner."""
        return bool(visitor) and visitor == self.visitor

    def latest_result(self) -> "Result | None":
        if self.status != self.Status.DONE:
            return None
        # Unlike `order_by`, `all` uses results that were prefetched.
        return max(self.results.all(), key=lambda result: result.id, default=None)

    def as_json(self) -> dict[str, Any]:
        summary = {"id": str(self.id), "status": self.status, "created_at": timestamp(self.created_at)}
        if self.completed_at is None:
            return summary
        result = self.latest_result()
        outcome = result.content if result else {"error": self.error}
        return {**summary, "completed_at": timestamp(self.completed_at), **outcome}


class Result(models.Model):
    """A result holds one model's scores for a submission. Scoring the submission again adds another."""

    submission = models.ForeignKey(Submission, models.CASCADE, related_name="results")
    created_at = models.DateTimeField(default=timezone.now)
    scales = JSONText()
    content = JSONText()

    def __str__(self) -> str:
        return f"Result of {timestamp(self.created_at)}"


class Review(models.Model):
    submission = models.ForeignKey(Submission, models.CASCADE, related_name="reviews")
    created_at = models.DateTimeField(default=timezone.now)
    reviewer = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT)
    state = models.CharField(max_length=10, choices=Submission.State)
    comment = models.TextField(blank=True)

    def __str__(self) -> str:
        return f"Review of {timestamp(self.created_at)}"


class Answers(models.Model):
    """A row holds a visitor's answers to one questionnaire."""

    class First(models.TextChoices):
        QUESTIONNAIRE = "questionnaire"
        PREDICTION = "prediction"

    visitor = models.CharField(max_length=64)
    questionnaire = models.CharField(max_length=40)
    created_at = models.DateTimeField(default=timezone.now, db_index=True)
    came_first = models.CharField(max_length=15, choices=First)
    values = JSONText()  # the answer to each item
    scores = JSONText()  # by trait, on its usual scale

    class Meta:
        verbose_name_plural = "answers"
        constraints = [models.UniqueConstraint(fields=["visitor", "questionnaire"], name="answered_once")]

    def __str__(self) -> str:
        return f"Answers of {timestamp(self.created_at)}"


class Batch(models.Model):
    """A batch is an uploaded table. Whoever holds its id may read and delete it."""

    class Status(models.TextChoices):
        DRAFT = "draft", "Not started"
        PENDING = "pending", "Being scored"
        DONE = "done"
        CANCELLED = "cancelled"

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    visitor = models.CharField(max_length=64, blank=True, db_index=True)
    name = models.CharField(max_length=200)
    status = models.CharField(max_length=10, choices=Status, default=Status.DRAFT)
    created_at = models.DateTimeField(default=timezone.now, db_index=True)
    by_author = models.BooleanField(default=False)
    total = models.PositiveIntegerField()
    scored = models.PositiveIntegerField(default=0)
    refused = models.PositiveIntegerField(default=0)  # refused rows count as scored too
    model = models.CharField(max_length=100, blank=True)
    scales = JSONText(default=dict)
    findings = JSONText(null=True)  # caches `batches.outcome.findings`
    table = JSONText(null=True)  # the upload, until its columns are chosen

    class Meta:
        verbose_name_plural = "batches"

    def __str__(self) -> str:
        return f"Batch of {timestamp(self.created_at)}"

    def as_json(self) -> dict[str, Any]:
        copied = ("status", "name", "by_author", "total", "scored", "refused", "model")
        fields = {name: getattr(self, name) for name in copied}
        return {"id": str(self.id), "created_at": timestamp(self.created_at), **fields}


class BatchRow(models.Model):
    batch = models.ForeignKey(Batch, models.CASCADE, related_name="rows")
    author = models.TextField(blank=True)  # a hash, as an index cannot hold a name of any length
    attempts = models.PositiveSmallIntegerField(default=0)
    claim = models.CharField(max_length=40, blank=True, db_index=True)  # names the job that is scoring it
    completed_at = models.DateTimeField(null=True)
    record = JSONText()
    outcome = JSONText(null=True)  # a result, or {"error": ...}

    class Meta:
        ordering = ["id"]
        indexes = [
            models.Index(fields=["batch", "id"], condition=models.Q(completed_at=None), name="unscored_rows"),
            models.Index(fields=["batch", "author"]),
        ]

    def __str__(self) -> str:
        return f"Row {self.pk}"
