"""These tests call the tidying directly, so that a row which survives is known to have been looked at."""

from datetime import timedelta
from uuid import uuid4

import pytest
from django.test import override_settings
from django.utils import timezone


@pytest.mark.parametrize(
    ("retention_days", "age_days", "survives"), [(None, 10_000, True), (30, 29, True), (30, 31, False)]
)
def test_tidying_erases_only_what_is_past_a_retention_period(command, retention_days, age_days, survives):
    from predictor.models import Answers, Batch, Submission
    from predictor.submissions import erasure

    command("migrate")
    fields = {"created_at": timezone.now() - timedelta(days=age_days), "visitor": uuid4().hex}
    rows = [
        Submission.objects.create(text="A text.", **fields),
        Answers.objects.create(questionnaire="tipi", values=[], scores={}, **fields),
        Batch.objects.create(total=0, **fields),
    ]
    with override_settings(INKLING_RETENTION_DAYS=retention_days):
        erasure.tidy()
    survivors = [row for row in rows if type(row).objects.filter(pk=row.pk).exists()]
    for row in survivors:  # the tests of one process share a database
        erasure.erase_one(row)
    assert survivors == (rows if survives else [])
