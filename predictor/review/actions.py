"""Administrators can review submissions, have them scored again, and export them."""

from collections.abc import AsyncIterator
from typing import Any
from uuid import UUID

from asgiref.sync import sync_to_async
from django.db import transaction
from django.db.models import QuerySet
from django.http import StreamingHttpResponse
from django.utils import timezone

from inkling.files import sheets

from ..models import Review, Submission
from ..shared.chunks import chunked
from ..submissions import downloads
from ..worker import dispatch
from ..worker.scheduler import Priority
from ..worker.submission import SubmissionJob


def _id_chunks(rows: QuerySet[Submission]) -> list[list[UUID]]:
    return chunked(rows.values_list("id", flat=True))


def review(rows: QuerySet[Submission], state: str, reviewer: Any, comment: str) -> int:
    count = 0
    for keys in _id_chunks(rows):
        with transaction.atomic():
            chunk = Submission.objects.filter(id__in=keys)
            count += chunk.update(review=state)
            Review.objects.bulk_create(
                Review(submission_id=key, reviewer=reviewer, state=state, comment=comment)
                for key in chunk.values_list("id", flat=True)
            )
    return count


def score_again(rows: QuerySet[Submission]) -> int:
    """Queue the submissions behind visitors' new texts, and return their count. Earlier results are kept."""
    count = 0
    pending = Submission.Status.PENDING
    for keys in _id_chunks(rows.exclude(status=pending)):
        chunk = Submission.objects.filter(id__in=keys)
        count += chunk.update(
            status=pending, urgent=False, attempts=0, queued_at=timezone.now(), completed_at=None, error=None
        )
        for key in keys:
            dispatch.send(SubmissionJob(key), Priority.BULK)
    return count


def export(rows: QuerySet[Submission]) -> StreamingHttpResponse:
    header = downloads.submission_header("source", "review", "reviewer", "comment")
    chunks = _id_chunks(rows)

    def csv_lines(keys: list[UUID]) -> bytes:
        submissions = Submission.objects.prefetch_related("results", "reviews__reviewer").in_bulk(keys)
        return sheets.csv_bytes(
            header, [_cells(submissions[key]) for key in keys if key in submissions], with_header=False
        )

    async def stream() -> AsyncIterator[bytes]:
        yield sheets.csv_bytes(header, [])
        for keys in chunks:
            yield await sync_to_async(csv_lines)(keys)

    return StreamingHttpResponse(stream(), headers=downloads.headers_for("submissions.csv"))


def _cells(row: Submission) -> dict[str, Any]:
    cells = downloads.submission_cells(row) | {"source": row.source, "review": row.review}
    if last_review := max(row.reviews.all(), key=lambda review: review.id, default=None):
        cells |= {"reviewer": last_review.reviewer.get_username(), "comment": last_review.comment}
    return cells
