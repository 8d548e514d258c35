"""What keeps a site that anybody can reach safe and up."""

import json
import logging
import re
import socket as sockets
import uuid
from ipaddress import ip_network
from pathlib import Path

import pytest
import urllib3
from django.test import override_settings
from hypothesis import given
from hypothesis import strategies as st
from playwright.sync_api import expect

from personality_site.logs import Formatter
from tests.browsing import PASSWORD, press
from tests.made_up import DIARY, ESSAY, write_csv
from tests.sites import Site
from tests.support import ask, receive, replies, run, send

PATH = "/api/v1/predictions"


def post(site, **headers):
    return urllib3.request("POST", site.url + PATH, json={"text": ESSAY}, headers=headers, retries=False)


def test_the_socket_and_http_share_one_rate_limit_and_previews_have_their_own(tmp_path, tiny, mode):
    def preview():
        socket.send(json.dumps({"type": "preview", "text": ESSAY}))
        return receive(socket)

    with Site(tmp_path, tiny, INKLING_RATE_LIMIT="2/hour", **mode) as site, site.socket() as socket:
        assert [preview()["type"], ask(socket, ESSAY)["type"], post(site).status] == ["preview", "result", 200]
        refused = post(site, **{"X-Forwarded-For": "192.0.2.1"})
        assert (refused.status, 3500 < int(refused.headers["Retry-After"]) <= 3600) == (429, True)
        error = ask(socket, DIARY)["error"]
        assert (error["code"], error["retry_after"] > 3500) == ("rate_limited", True)
        assert site.upload("/api/v1/batches", {"file": write_csv(tmp_path / "t.csv", [{"text": ESSAY}])})[0] == 429
        assert len(site.rows()) == 2
        assert [preview()["type"] for _ in range(20)] == ["preview"] * 19 + ["error"]
        assert site.http(f"{PATH}/{site.rows()[0]['id']}", method="DELETE")[0] == 204


def test_behind_a_proxy_each_client_has_its_own_limit(tmp_path, tiny):
    with Site(tmp_path, tiny, INKLING_RATE_LIMIT="1/hour", INKLING_PROXIES="127.0.0.1") as site:
        senders = ["192.0.2.1", "192.0.2.2", "192.0.2.3, 192.0.2.1", "2001:db8::1", "2001:db8::2"]
        assert [post(site, **{"X-Forwarded-For": sender}).status for sender in senders] == [200, 200, 429, 200, 429]
        with site.socket(additional_headers={"X-Forwarded-For": "192.0.2.2"}) as socket:
            assert ask(socket, ESSAY)["error"]["code"] == "rate_limited"


@given(claimed=st.text(), client=st.ip_addresses(network="192.0.2.0/24").map(str), hops=st.integers(0, 3))
def test_nothing_that_a_client_claims_changes_its_address(claimed, client, hops):
    from predictor.guards.proxies import client_behind

    with override_settings(INKLING_PROXIES=[ip_network("10.0.0.0/8")]):
        assert client_behind("10.0.0.1", ", ".join([claimed, client, *["10.0.0.2"] * hops])) == client
        assert client_behind(client, claimed) == client


def test_past_the_backlog_the_answer_is_busy(tmp_path, tiny, mode):
    table = {"file": write_csv(tmp_path / "t.csv", [{"text": DIARY}] * 100)}
    with Site(tmp_path, tiny, INKLING_BACKLOG=2, **mode) as site, site.socket() as socket:
        with site.held():
            for number in (0, 1, 2, 1):  # the last is a resend
                send(socket, ESSAY, number)
            answers = [receive(socket) for _ in range(4)]
            assert [answer["type"] for answer in answers] == ["accepted", "accepted", "error", "accepted"]
            assert answers[2]["error"].items() >= {"code": "busy", "retry_after": 10}.items()
            assert ((refused := post(site)).status, refused.headers["Retry-After"]) == (503, "10")
            assert [site.upload("/api/v1/batches", table)[0] for _ in range(2)] == [202, 503]
        assert [replies(socket)[-1]["type"] for _ in range(2)] == ["result"] * 2
        assert ask(socket, ESSAY, 2)["type"] == "result"


def peak_megabytes(site):
    return int(re.search(r"VmHWM:\s+(\d+)", Path(f"/proc/{site.process.pid}/status").read_text())[1]) / 1000


@pytest.mark.skipif(not Path("/proc/self/status").exists(), reason="memory is read as Linux reports it")
@pytest.mark.parametrize("chunked", [False, True])
def test_an_oversized_body_is_refused_before_it_fills_memory(site, chunked):
    before, megabyte = peak_megabytes(site), bytes(10**6)
    length = "Transfer-Encoding: chunked" if chunked else "Content-Length: 400000000"
    with sockets.create_connection(("127.0.0.1", site.port), 60) as connection:
        connection.sendall(f"POST {PATH} HTTP/1.1\r\nHost: localhost\r\n{length}\r\n\r\n".encode())
        for _ in range(200):
            connection.sendall(b"%x\r\n%s\r\n" % (len(megabyte), megabyte) if chunked else megabyte)
        head, body = connection.recv(1000).split(b"\r\n\r\n")  # before all of it is sent
    assert (head.split()[1], json.loads(body)["error"]["code"]) == (b"413", "body_too_big")
    assert peak_megabytes(site) - before < 20


def test_a_socket_that_sends_faster_than_it_is_answered_loses_nothing(site):
    with site.socket() as socket:
        for number in range(500):
            send(socket, "Too short.", number)
        assert [receive(socket)["request_id"] for _ in range(500)] == list(range(500))


def test_forms_need_their_token_and_pages_carry_a_strict_policy(site):
    assert [site.http(path, b"text=a")[0] for path in ("/", "/history/", "/batches/", "/admin/login/")] == [403] * 4
    for path in ("/", "/admin/login/", "/api/v1/docs", "/nowhere"):
        policy = urllib3.request("GET", site.url + path).headers["Content-Security-Policy"]
        assert ("default-src 'none'" in policy, "unsafe" in policy) == (True, False)
    assert "/evil" not in site.http("/", **{"Daphne-Root-Path": "/evil"})[1]


def test_guessing_an_administrators_password_is_cut_off(page, site):
    site.shell(f"[User.objects.create_superuser(name, password='{PASSWORD}') for name in ('ada', 'bo')]")

    def log_in(name, password):
        page.goto(f"{site.url}/admin/login/")
        page.get_by_label("Username").fill(name)
        page.get_by_label("Password").fill(password)
        press(page, "Log in")

    for password in ["passwordmarker"] * 5 + [PASSWORD]:
        log_in("ada", password)
    expect(page.get_by_role("heading", name="Too many tries")).to_be_visible()
    log_in("bo", PASSWORD)
    expect(page.get_by_role("button", name="Log out")).to_be_visible()
    assert not site.holds("passwordmarker")


def test_metrics_need_their_token(site, tmp_path, tiny, mode):
    assert [site.http("/metrics", Authorization=header)[0] for header in ("", "Bearer ")] == [404, 404]
    with (
        Site(tmp_path, tiny, INKLING_METRICS_TOKEN="sesame", **mode) as site_with_token,
        site_with_token.socket() as socket,
    ):
        ask(socket, ESSAY)
        ask(socket, "")
        assert site_with_token.http("/metrics", Authorization="Bearer other")[0] == 404
        lines = set(site_with_token.http("/metrics", Authorization="Bearer sesame")[1].splitlines())
    counted = ["submissions_accepted_total", "sockets", "workers", 'errors_total{code="empty_text"}']
    assert lines >= {*(f"inkling_{name} 1.0" for name in counted), "inkling_backlog_submissions 0.0"}


@given(st.uuids())
def test_no_id_query_or_exceptions_message_enters_a_log(key):
    error = ValueError("my " + "secret")
    record = logging.makeLogRecord(
        {"msg": f"/results/{key}/?q=secret {key.hex}", "exc_info": (ValueError, error, None)}
    )
    assert Formatter().format(record) == "/results/ID/ ID\nValueError"


def test_a_page_that_breaks_logs_no_id(site):
    key = site.http(PATH, {"text": ESSAY})[1]["id"]
    site.sql(f"UPDATE predictor_result SET content = '{{}}' WHERE submission_id = '{uuid.UUID(key).hex}'")
    assert site.http(f"/results/{key}/")[0] == 500
    assert ("/results/ID/" in site.log, key in site.log) == (True, False)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("INKLING_RETENTION_DAYS", "0"),
        ("INKLING_RETENTION_DAYS", "-1"),
        ("INKLING_RETENTION_DAYS", "a month"),
        ("INKLING_RATE_LIMIT", "sixty"),
        ("INKLING_PROXIES", "nginx"),
        ("INKLING_HTTPS", "true"),
        ("DATABASE_URL", "mysql://a:passwordmarker@localhost/b"),
        ("REDIS_URL", "passwordmarker"),
    ],
)
def test_a_setting_that_makes_no_sense_stops_the_start(tmp_path, name, value):
    done = run("serve", "--port", 0, INKLING_DATA_DIR=tmp_path, **{name: value})
    assert done.returncode == 1
    assert name in done.stderr
    assert "marker" not in done.stderr
    assert "Traceback" not in done.stderr


def test_a_worker_needs_redis(tmp_path):
    assert "REDIS_URL" in run("worker", INKLING_DATA_DIR=tmp_path).stderr
