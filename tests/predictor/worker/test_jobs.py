from functools import partial

import pytest

from inkling.scoring.ensemble_reading import EnsembleReading
from personality_site.logs import Formatter
from tests.made_up import ESSAY


@pytest.fixture
def row(command):
    from predictor.models import Submission

    command("migrate")
    return Submission.objects.create(text=ESSAY, demographics={"age": 30, "income": 5})


@pytest.fixture
def new_job(row, tiny_scorer):
    from predictor.worker.submission import SubmissionJob

    return lambda: partial(SubmissionJob(row.id).step, tiny_scorer)


def finish(job, row):
    while job():
        pass
    row.refresh_from_db()
    return row.as_json()


def release(row):
    type(row).objects.filter(id=row.id).update(claim="")


def test_a_row_sent_twice_is_read_once(row, new_job):
    first = new_job()
    assert (first(), new_job()()) == (True, False)
    assert (finish(first, row)["status"], row.attempts, row.claim) == ("done", 1, "")


def test_a_row_scored_twice_keeps_its_first_result(row, new_job):
    slow = new_job()
    assert slow()
    release(row)
    assert finish(new_job(), row) == finish(slow, row)
    assert [result.content["prompt"] for result in row.results.all()] == ["A person, age is 30."]


def test_a_stored_text_with_too_little_prose_left_fails_with_that_cause(row, new_job):
    type(row).objects.filter(id=row.id).update(text=f"> {ESSAY}")
    assert finish(new_job(), row)["error"]["code"] == "too_short"


def test_a_text_that_breaks_the_scorer_fails_and_stays_out_of_the_log(row, new_job, monkeypatch, caplog):
    caplog.handler.setFormatter(Formatter())  # the first to format a traceback decides it for all

    def broken(reading):
        raise RuntimeError(ESSAY)

    monkeypatch.setattr(EnsembleReading, "step", broken)
    assert finish(new_job(), row)["error"]["code"] == "scoring_failed"
    (logged,) = map(Formatter().format, caplog.records)
    assert ("RuntimeError" in logged, ESSAY[:20] in logged) == (True, False)
