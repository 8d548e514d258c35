from functools import partial

import pytest

from predictor.scoring.reading import Reading

from .made_up import ESSAY


@pytest.fixture
def row(command):
    from predictor.models import Submission

    command("migrate")
    return Submission.objects.create(text=ESSAY, demographics={"age": 30, "income": 5})


@pytest.fixture
def new_job(row, tiny_scorer):
    from predictor.jobs import Job

    return lambda: partial(Job(row.id).step, tiny_scorer)


def finish(job, row):
    while job():
        pass
    row.refresh_from_db()
    return row.as_json()


def test_a_row_scored_twice_keeps_its_first_result(row, new_job):
    first, second = new_job(), new_job()
    assert first()["progress"] == second()["progress"]
    assert finish(first, row) == finish(second, row)
    assert [each.content["prompt"] for each in row.results.all()] == ["A person, age is 30."]


def test_a_text_that_breaks_the_scorer_fails_and_stays_out_of_the_log(row, new_job, monkeypatch, caplog):
    def broken(reading):
        raise RuntimeError(ESSAY)

    monkeypatch.setattr(Reading, "step", broken)
    assert finish(new_job(), row)["error"]["code"] == "scoring_failed"
    assert "RuntimeError" in caplog.text
    assert ESSAY[:20] not in caplog.text


def test_a_row_that_never_finishes_is_given_up(row, new_job):
    for _ in range(5):
        assert new_job()()
    assert finish(new_job(), row)["status"] == "failed"
