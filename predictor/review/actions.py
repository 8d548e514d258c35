"""What administrators do to submissions."""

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
from ..shared.parts import parts_of
from ..submissions import downloads
from ..worker import dispatch
from ..worker.scheduler import Urgency
from ..worker.submission import Job


def _in_parts(rows: QuerySet[Submission]) -> list[list[UUID]]:
    return parts_of(rows.values_list("id", flat=True))


def review(rows: QuerySet[Submission], state: str, reviewer: Any, comment: str) -> int:
    count = 0
    for keys in _in_parts(rows):
        with transaction.atomic():
            part = Submission.objects.filter(id__in=keys)
            count += part.update(review=state)
            Review.objects.bulk_create(
                Review(submission_id=key, reviewer=reviewer, state=state, comment=comment)
                for key in part.values_list("id", flat=True)
            )
    return count


def score_again(rows: QuerySet[Submission]) -> int:
    """Earlier results stay. Visitors' new texts go first."""
    count, pending = 0, Submission.Status.PENDING
    for keys in _in_parts(rows.exclude(status=pending)):
        part = Submission.objects.filter(id__in=keys)
        count += part.update(
            status=pending, urgent=False, attempts=0, queued_at=timezone.now(), completed_at=None, error=None
        )
        for key in keys:
            dispatch.send(Job(key), Urgency.BULK)
    return count


def export(rows: QuerySet[Submission]) -> StreamingHttpResponse:
    header, parts = downloads.submission_header("source", "review", "reviewer", "comment"), _in_parts(rows)

    def lines(keys: list[UUID]) -> bytes:
        found = Submission.objects.prefetch_related("results", "reviews__reviewer").in_bulk(keys)
        return sheets.csv_bytes(header, [_cells(found[key]) for key in keys if key in found], with_header=False)

    async def stream() -> AsyncIterator[bytes]:
        yield sheets.csv_bytes(header, [])
        for keys in parts:
            yield await sync_to_async(lines)(keys)

    return StreamingHttpResponse(stream(), headers=downloads.headers_for("submissions.csv"))


def _cells(row: Submission) -> dict[str, Any]:
    cells = downloads.submission_cells(row) | {"source": row.source, "review": row.review}
    if last := max(row.reviews.all(), key=lambda each: each.id, default=None):
        cells |= {"reviewer": last.reviewer.get_username(), "comment": last.comment}
    return cells
