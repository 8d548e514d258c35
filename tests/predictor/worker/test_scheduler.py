"""The scheduler is tested with made-up jobs. No test waits for time to pass: a timeout only ends one that hangs."""

import os
from threading import Barrier, Event
from uuid import uuid4

import pytest
from django import db

from predictor.worker.scheduler import Priority, Scheduler

TIMEOUT = 30
SCORER = object()


class FakeJob:
    """A job that logs its name at each step, and then calls `action`."""

    def __init__(self, name, log, steps=1, action=lambda: None):
        self.key = uuid4()
        self.name = name
        self.log = log
        self.steps_left = steps
        self.action = action

    def step(self, scorer):
        assert scorer is SCORER
        self.log.append(self.name)
        self.action()
        self.steps_left -= 1
        return self.steps_left > 0


@pytest.fixture(autouse=True)
def exit_codes(monkeypatch):
    """A failing job would otherwise end the process that runs the tests."""
    codes = []
    monkeypatch.setattr(os, "_exit", codes.append)
    return codes


@pytest.fixture
def sleeps():
    return []


@pytest.fixture
def scheduler(sleeps):
    return Scheduler(sleep=sleeps.append)


@pytest.fixture
def log():
    return []


def run_all(scheduler):
    with scheduler.running(SCORER, 1):
        assert scheduler.wait_for_idle_thread(TIMEOUT)


def test_submissions_go_before_previews_and_previews_before_bulk_work(scheduler, log):
    for priority in (Priority.BULK, Priority.PREVIEW, Priority.SUBMISSION):
        scheduler.enqueue(FakeJob(priority, log, steps=2), priority)
    run_all(scheduler)
    assert log == [Priority.SUBMISSION] * 2 + [Priority.PREVIEW] * 2 + [Priority.BULK] * 2


@pytest.mark.parametrize(
    ("priority", "order"), [(Priority.SUBMISSION, "ababa"), (Priority.PREVIEW, "ababa"), (Priority.BULK, "aaabb")]
)
def test_jobs_of_one_priority_alternate_except_for_bulk_work(scheduler, log, priority, order):
    scheduler.enqueue(FakeJob("a", log, steps=3), priority)
    scheduler.enqueue(FakeJob("b", log, steps=2), priority)
    run_all(scheduler)
    assert "".join(log) == order


def test_a_new_submission_runs_between_two_steps_of_bulk_work(scheduler, log):
    def submit():
        scheduler.enqueue(FakeJob("submission", log), Priority.SUBMISSION)

    scheduler.enqueue(FakeJob("bulk", log, steps=2, action=submit), Priority.BULK)
    run_all(scheduler)
    assert log == ["bulk", "submission", "bulk", "submission"]


def test_a_job_is_unfinished_until_its_last_step_ends(scheduler, log):
    started, release = Event(), Event()

    def block():
        started.set()
        release.wait(TIMEOUT)

    with scheduler.running(SCORER, 1):
        assert scheduler.wait_for_idle_thread(0)
        scheduler.enqueue(FakeJob("a", log, action=block), Priority.SUBMISSION)
        assert started.wait(TIMEOUT)
        assert scheduler.has_unfinished(Priority.SUBMISSION)
        assert not scheduler.has_unfinished(Priority.BULK)
        assert not scheduler.has_unstarted_submission()
        assert not scheduler.wait_for_idle_thread(0)
        release.set()
        assert scheduler.wait_for_idle_thread(TIMEOUT)
        assert not scheduler.has_unfinished(Priority.SUBMISSION)


def test_only_a_submission_counts_as_unstarted(scheduler, log):
    scheduler.enqueue(FakeJob("bulk", log), Priority.BULK)
    scheduler.enqueue(FakeJob("preview", log), Priority.PREVIEW)
    assert not scheduler.has_unstarted_submission()
    scheduler.enqueue(FakeJob("submission", log), Priority.SUBMISSION)
    assert scheduler.has_unstarted_submission()


def test_two_threads_run_two_jobs_at_once(scheduler, log):
    both_jobs_and_the_test = Barrier(3, timeout=TIMEOUT)
    with scheduler.running(SCORER, 2):
        for name in "ab":
            scheduler.enqueue(FakeJob(name, log, action=both_jobs_and_the_test.wait), Priority.SUBMISSION)
        both_jobs_and_the_test.wait()
    assert sorted(log) == ["a", "b"]


def test_a_step_is_run_again_after_a_database_error_and_a_pause(scheduler, log, sleeps, exit_codes):
    def fail_once():
        if len(log) == 1:
            raise db.OperationalError("database is locked")

    scheduler.enqueue(FakeJob("a", log, action=fail_once), Priority.SUBMISSION)
    run_all(scheduler)
    assert (log, sleeps, exit_codes) == (["a", "a"], [1], [])


def test_any_other_error_ends_the_process(scheduler, log, exit_codes):
    started = Event()

    def fail():
        started.set()
        raise RuntimeError

    scheduler.enqueue(FakeJob("a", log, action=fail), Priority.SUBMISSION)
    with scheduler.running(SCORER, 1):
        assert started.wait(TIMEOUT)
    assert exit_codes == [1]


def test_stopping_does_not_wait_for_a_job_to_finish(scheduler, log):
    started = Event()
    scheduler.enqueue(FakeJob("endless", log, steps=float("inf"), action=started.set), Priority.BULK)
    assert not scheduler.is_running()
    with scheduler.running(SCORER, 1):
        assert scheduler.is_running()
        assert started.wait(TIMEOUT)
    assert not scheduler.is_running()
    assert scheduler.has_unfinished(Priority.BULK)
