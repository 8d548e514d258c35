"""Whatever is killed or restarted, an accepted text ends with exactly one result or one clear failure."""

import json
import resource
import shutil
import sys
import time
from contextlib import ExitStack, suppress
from signal import SIGINT, SIGKILL, SIGQUIT, SIGTERM
from threading import Thread
from uuid import UUID

import pytest
from redis import Redis

from inkling.core.validation import Entry
from inkling.engines.graph_cache import folder_of
from tests.made_up import DIARY, ESSAY, long_text, write_csv
from tests.services import Postgres
from tests.sites import Site
from tests.support import ROOT, ask, receive, replies, require, run, send, until

BATCHES = "/api/v1/batches"
ROWS = 320


def burst(site, stack, count=30):
    """Return the socket and the accepted ids, while some are finished, some half read and some waiting."""
    socket = stack.enter_context(site.socket())
    with site.held():
        for number in range(count):
            send(socket, long_text(40 + 20 * number), number)
        keys = [receive(socket)["id"] for _ in range(count)]
    until(lambda: any(row["status"] == "done" for row in site.rows()))
    return socket, keys


def start_batch(site, texts=None):
    rows = [{"id": n, "text": text} for n, text in enumerate(texts or (f"{n} {DIARY}" for n in range(ROWS)))]
    return site.upload(BATCHES, {"file": write_csv(site.folder / "table.csv", rows)})[1]


def half_scored(site):
    batch = start_batch(site)
    until(lambda: site.sql("SELECT scored FROM predictor_batch")[0]["scored"])
    return batch


def unfinished(site):
    tables = ("predictor_submission", "predictor_batch")
    return [len(site.sql(f"SELECT id FROM {table} WHERE status = 'pending'")) for table in tables]


def check_nothing_is_lost(site, keys, batch):
    until(lambda: not any(unfinished(site)), seconds=60)
    results = site.sql("SELECT submission_id FROM predictor_result")
    assert sorted(UUID(str(row["submission_id"])) for row in results) == sorted(map(UUID, keys))
    assert site.finished(batch).items() >= {"status": "done", "scored": ROWS, "refused": 0}.items()
    lines = site.download(f"{BATCHES}/{batch['id']}/results?format=jsonl").splitlines()
    assert [(row["id"], row["status"]) for row in map(json.loads, lines)] == [(str(n), "done") for n in range(ROWS)]
    assert not [
        key for key in keys for process in [site, *site.workers] if key in process.log or UUID(key).hex in process.log
    ]


def results_on(socket, count):
    found = []
    while len(found) < count:
        if (reply := receive(socket))["type"] != "partial":
            found.append(reply["result"]["id"])
    return sorted(found)


@pytest.mark.parametrize("signal", [SIGKILL, SIGTERM], ids=["SIGKILL", "SIGTERM"])
def test_the_scoring_process_ends_in_the_middle_of_a_burst_and_a_batch(tmp_path, tiny, mode, signal):
    with Site(tmp_path, tiny, **mode) as site, ExitStack() as stack:
        batch = half_scored(site)
        socket, keys = burst(site, stack)
        assert site.scorer.kill(signal) == (-SIGKILL if signal == SIGKILL else 0)
        assert all(unfinished(site))
        if site.workers:
            until(lambda: site.http("/readyz")[0] == 503, seconds=15)
            assert site.http("/healthz")[0] == 200
        site.revive(site.scorer)
        check_nothing_is_lost(site, keys, batch)
        if site.workers:
            assert results_on(socket, len(keys)) == sorted(keys)


def test_two_workers_share_a_batch_and_go_on_without_the_web_process_and_then_without_each_other(
    tmp_path, tiny, postgres
):
    with Site(tmp_path, tiny, postgres=postgres, workers=2) as site, ExitStack() as stack:
        batch = start_batch(site)
        claims = "SELECT DISTINCT split_part(claim, '.', 1) FROM predictor_batchrow WHERE claim > ''"
        until(lambda: len(site.sql(claims)) == 2, seconds=30)
        _, keys = burst(site, stack)
        site.kill()
        site.workers[0].kill()
        assert all(unfinished(site))
        until(lambda: not any(unfinished(site)), seconds=60)
        site.start()
        check_nothing_is_lost(site, keys, batch)


def test_redis_restarts_empty(tmp_path, tiny):
    """With SQLite, as processes on one host may share it."""
    with Site(tmp_path, tiny, workers=1) as site, ExitStack() as stack:
        batch = half_scored(site)
        socket, keys = burst(site, stack)
        site.redis.kill()
        assert all(unfinished(site))
        assert site.http("/readyz") == (503, "no Redis")
        other = stack.enter_context(site.socket())
        send(other, ESSAY)
        meanwhile = receive(other)["id"]
        site.redis.start()
        check_nothing_is_lost(site, [*keys, meanwhile], batch)
        assert (results_on(socket, len(keys)), results_on(other, 1)) == (sorted(keys), [meanwhile])
        send(other, long_text(3000))
        assert "partial" in [reply["type"] for reply in replies(other)]  # so notices pass again


@pytest.mark.parametrize(("workers", "signal"), [(0, SIGINT), (1, SIGQUIT)], ids=["one-stopped", "several-crashed"])
def test_postgresql_restarts(tmp_path, tiny, workers, signal):
    with Postgres() as postgres, Site(tmp_path, tiny, postgres=postgres, workers=workers) as site, ExitStack() as stack:
        batch = half_scored(site)
        socket, keys = burst(site, stack)
        postgres.kill(signal)
        other, answers = stack.enter_context(site.socket()), {}
        asking = [Thread(target=lambda p=p: answers.update({p: site.http(p)[0]})) for p in ("/readyz", "/history/")]
        for thread in asking:
            thread.start()
        assert ask(other, ESSAY)["error"]["code"] == "storage_failed"
        for thread in asking:
            thread.join()
        assert answers == {"/readyz": 503, "/history/": 503}
        postgres.start()
        check_nothing_is_lost(site, keys, batch)
        assert results_on(socket, len(keys)) == sorted(keys)

        postgres.kill(signal)  # while nothing goes on, so that the first to notice is a visitor
        postgres.start()
        assert ask(other, ESSAY)["type"] == "result"


def test_a_full_disk_refuses_and_loses_nothing(tmp_path, tiny):
    require(hasattr(resource, "prlimit"), "a running process cannot be given a limit here")
    with Site(tmp_path, tiny) as site, site.socket() as socket:
        whole = resource.prlimit(site.process.pid, resource.RLIMIT_FSIZE)
        resource.prlimit(site.process.pid, resource.RLIMIT_FSIZE, (400_000, whole[1]))
        keys, number = [], 0
        while number < 100:
            send(socket, long_text(2000), number := number + 1)
            while (reply := receive(socket))["request_id"] != number:
                pass
            if reply["type"] != "accepted":
                break
            keys.append(reply["id"])
        assert (reply["error"]["code"], bool(keys)) == ("storage_failed", True)
        assert start_batch(site, [long_text(5000)] * 30)["error"]["code"] == "storage_failed"
        resource.prlimit(site.process.pid, resource.RLIMIT_FSIZE, whole)
        check_nothing_is_lost(site, keys, start_batch(site))
        assert len(site.rows()) == len(keys)


def test_a_postgresql_that_cannot_write_refuses_and_logs_no_text(tmp_path, tiny, postgres):
    with Site(tmp_path, tiny, postgres=postgres, workers=1) as site, site.socket() as socket:
        site.sql("CREATE FUNCTION f() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE disk_full; END'")
        site.sql("CREATE CONSTRAINT TRIGGER t AFTER INSERT ON predictor_submission INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION f()")  # fmt: skip  # noqa: E501
        send(socket, f"fullmarker {ESSAY}")
        assert [reply["error"]["code"] for reply in replies(socket)] == ["storage_failed"]
        assert not site.holds("fullmarker")


def test_a_client_that_drops_and_sends_again_gets_the_one_result(tmp_path, tiny, mode):
    def connection(visitor):
        return site.socket(additional_headers={"Cookie": f"inkling_visitor={visitor}"})

    with Site(tmp_path, tiny, **mode) as site, ExitStack() as stack:
        with site.held():
            with connection("ann") as dropped:
                send(dropped, ESSAY)
                key = receive(dropped)["id"]
            sockets = [stack.enter_context(connection(visitor)) for visitor in ("ann", "ann", "bob")]
            for socket in sockets:
                send(socket, ESSAY)
            assert [receive(socket)["id"] == key for socket in sockets] == [True, True, False]
        assert [replies(socket)[-1]["result"]["id"] == key for socket in sockets] == [True, True, False]
        assert len(site.rows()) == len(site.sql("SELECT id FROM predictor_result")) == 2


def test_a_text_that_kills_the_scorer_fails_alone(tmp_path, tiny, mode):
    poison, texts = f"{long_text(300)} POISON.", [long_text(3000), long_text(3001)]
    with Site(tmp_path, tiny, [sys.executable, str(ROOT / "tests" / "poisoned.py")], **mode) as site:
        with site.held(), site.socket() as socket:
            for text in (texts[0], poison, texts[1]):
                send(socket, text)
            keys = [receive(socket)["id"] for _ in range(3)]
            batch = start_batch(site, [ESSAY, poison, DIARY])
        deaths = 0
        while until(lambda: not site.scorer.alive or not any(unfinished(site))) and not site.scorer.alive:
            deaths += 1
            assert deaths <= 10
            if site.redis:  # which spares the wait until it counts as dead
                Redis.from_url(site.redis.url).delete("inkling.workers", "inkling.sweep")
            with suppress(AssertionError):  # it may die before it says that it is ready
                site.revive(site.scorer)
        outcomes = [site.http(f"/api/v1/predictions/{key}")[1] for key in keys]
        outcomes += map(json.loads, site.download(f"{BATCHES}/{batch['id']}/results?format=jsonl").splitlines())
        assert [outcome.get("error", {}).get("code") or outcome["status"] for outcome in outcomes] == [
            "done",
            "scoring_failed",
            "done",
        ] * 2


def test_a_socket_outlasts_redis_closing_idle_connections(tmp_path, tiny, postgres):
    with Site(tmp_path, tiny, postgres=postgres, workers=1) as site, site.socket() as socket:
        Redis.from_url(site.redis.url).config_set("timeout", 1)
        assert ask(socket, ESSAY)["type"] == "result"
        time.sleep(12)
        send(socket, long_text(3000))
        assert [reply["type"] for reply in replies(socket)][-2:] == ["partial", "result"]
        socket.send(json.dumps({"type": "preview", "text": ESSAY}))
        assert receive(socket)["type"] == "preview"


@pytest.mark.parametrize("command", [["serve", "--port", 0], ["worker"]], ids=["serve", "worker"])
def test_a_corrupt_bundle_stops_the_start(tmp_path, tiny, command):
    shutil.copytree(tiny, tmp_path / "bundle")
    (tmp_path / "bundle" / "member-2" / "head.safetensors").write_bytes(b"rot")
    settings = {"REDIS_URL": "redis://127.0.0.1:1"} if command == ["worker"] else {}  # never reached
    done = run(*command, INKLING_DATA_DIR=tmp_path, INKLING_MODEL=tmp_path / "bundle", **settings)
    assert done.returncode == 1
    assert "head.safetensors is damaged" in done.stderr
    assert "Traceback" not in done.stderr


def test_a_corrupt_cache_is_built_again(tmp_path, tiny, tiny_scorer):
    built = folder_of(tiny_scorer.bundle)
    graph = shutil.copytree(built, tmp_path / "cache" / "graphs" / built.name) / "0.onnx"
    graph.write_bytes(graph.read_bytes()[::-1])
    with Site(tmp_path, tiny, INKLING_CACHE_DIR=tmp_path / "cache") as site, site.socket() as socket:
        assert ask(socket, ESSAY)["result"]["scores"] == tiny_scorer.score([Entry(ESSAY, {})])["scores"]
