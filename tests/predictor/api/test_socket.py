import json
from datetime import datetime

import pytest
from websockets.exceptions import InvalidStatus

from inkling.core.validation import Entry
from tests.made_up import DIARY, ESSAY, PLANS, long_text
from tests.sites import in_both_modes
from tests.support import ask, receive, replies, send

pytestmark = in_both_modes


def test_a_text_is_accepted_stored_and_scored(site, scorer):
    with site.socket() as socket:
        send(socket, ESSAY, gender="female", age=22, race="white")
        accepted = receive(socket)
        assert site.rows(accepted["id"])
        reply = receive(socket)
    assert [(message["type"], message["request_id"]) for message in (accepted, reply)] == [
        ("accepted", "r1"),
        ("result", "r1"),
    ]
    result, expected = reply["result"], scorer.score([Entry(ESSAY, {"gender": 2, "age": 22})])
    assert result.items() >= {**expected, "id": accepted["id"], "status": "done"}.items()
    times = [result["created_at"], result["completed_at"], reply["timestamp"]]
    assert times == sorted(times, key=datetime.fromisoformat)

    (row,) = site.rows(result["id"])
    assert (row["text"], row["source"], row["model"]) == (ESSAY, "socket", scorer.bundle.version)
    assert json.loads(row["demographics"]) == {"gender": 2, "age": 22}
    (stored,) = site.sql(f"SELECT content FROM predictor_result WHERE submission_id = '{row['id']}'")
    assert json.loads(stored["content"]) == expected
    assert list(result["scores"]) == list(expected["scores"])
    assert row["created_at"] <= row["started_at"] <= row["completed_at"]


def test_a_long_text_sends_running_scores_and_holds_nobody_up(site):
    with site.socket() as slow, site.socket() as quick:
        send(slow, long_text(8000))
        accepted, first = receive(slow), receive(slow)
        assert site.http("/")[0] == 200
        short = ask(quick, ESSAY)["result"]
        *partials, last = [first, *replies(slow)]
    assert short["completed_at"] < last["result"]["completed_at"]
    assert last["id"] == accepted["id"]
    assert all(
        message["type"] == "partial" and len(message["scores"]) == 9 and message["timestamp"] for message in partials
    )
    progress = [message["progress"] for message in partials]
    assert progress == sorted(set(progress))
    assert progress[0] < 0.1 < 0.9 < progress[-1] < 1


def test_bad_input_gets_its_own_code_stores_nothing_and_leaves_the_socket_open(site):
    def message(text=ESSAY, **more):
        return json.dumps({"type": "predict", "request_id": "r1", "text": text, **more})

    frames = [
        ("empty_text", message(" ")),
        ("too_short", message("Only four words here.")),
        ("too_long", message("word " * 1_000_000)),
        ("not_english", message("今日は天気がとても良かったので、友達と公園を散歩しました。")),
        ("not_prose", message("again " * 5000)),
        ("invalid_age", message(demographics={"age": 200})),
        ("invalid_income", message(demographics={"income": -1})),
        ("unknown_category", message(demographics={"education": "wizard"})),
        ("unknown_field", message(demographics={"height": 180})),
        ("malformed_json", "{not json"),
        ("malformed_json", "[" * 100_000),
        ("binary_frame", b"\x00\x01"),
        ("unknown_type", message(type="dance")),
        ("invalid_request", "[]"),
        ("invalid_request", message(text=7)),
        ("invalid_request", message(request_id={})),
    ]
    before = len(site.rows())
    with site.socket() as socket:
        for code, frame in frames:
            socket.send(frame)
            reply = receive(socket)
            assert reply.keys() == {"type", "request_id", "timestamp", "error"}
            assert (reply["type"], reply["error"]["code"]) == ("error", code)
            assert reply["error"]["message"]
        assert len(site.rows()) == before
        assert ask(socket, ESSAY)["type"] == "result"


def test_characters_that_no_database_holds_change_nothing(site):
    with site.socket() as socket:
        assert ask(socket, f"\0{ESSAY}\ud83d")["result"]["scores"] == ask(socket, ESSAY, "r2")["result"]["scores"]


def test_a_resend_is_stored_once_and_visitors_share_nothing(site):
    def result(visitor, text=DIARY):
        with site.socket(additional_headers={"Cookie": f"inkling_visitor={visitor}"} if visitor else {}) as socket:
            return ask(socket, text)["result"]

    first = result("ann")
    assert result("ann") == first
    others = [result("bob"), result("ann", PLANS), result(None), result(None)]
    assert len({stored["id"] for stored in [first, *others]}) == 5


def test_a_socket_may_have_a_hundred_requests_in_flight(site):
    with site.socket() as socket:
        with site.held():
            for number in range(101):
                send(socket, ESSAY[:150], f"r{number}")
            first = [receive(socket) for _ in range(101)]
        assert [reply["type"] for reply in first] == ["accepted"] * 100 + ["error"]
        assert first[-1]["error"]["code"] == "too_many_requests"
        results = [receive(socket) for _ in range(100)]
    assert {(r["request_id"], r["result"]["id"]) for r in results} == {(r["request_id"], r["id"]) for r in first[:-1]}


def test_a_locked_database_refuses_rather_than_accepts(site):
    before = len(site.rows())
    with site.socket() as socket:
        with site.locked():
            send(socket, PLANS)
            refused = replies(socket)
        assert ([reply["error"]["code"] for reply in refused], len(site.rows())) == (["storage_failed"], before)
        assert ask(socket, PLANS)["type"] == "result"


def test_a_row_deleted_while_it_is_read_ends_with_an_error(site):
    with site.socket() as socket:
        send(socket, long_text(3000))
        key = receive(socket)["id"]
        assert site.http(f"/api/v1/predictions/{key}", method="DELETE")[0] == 204
        assert replies(socket)[-1]["error"]["code"] == "not_found"
    assert not site.rows(key)


def test_another_sites_page_cannot_connect(site):
    with pytest.raises(InvalidStatus, match="403"), site.socket(origin="http://localhost:1"):
        pass
    with site.socket(origin=site.url) as socket:
        assert ask(socket, "")["error"]["code"] == "empty_text"


def preview(socket, text, request_id):
    socket.send(json.dumps({"type": "preview", "request_id": request_id, "text": text}))


def test_the_newest_preview_wins_and_none_is_stored(site, scorer):
    before = len(site.rows())
    with site.socket() as socket:
        for number in range(20):
            preview(socket, f"previewmarker {long_text(3000)}", number)
        preview(socket, DIARY, "last")
        reply = receive(socket)
        preview(socket, "Too short.", "bad")
        assert receive(socket)["error"]["code"] == "too_short"
    assert reply.keys() == {"type", "request_id", "timestamp", "scores"}
    assert (reply["request_id"], reply["scores"]) == ("last", scorer.score([Entry(DIARY, {})])["scores"])
    assert (len(site.rows()), site.holds("previewmarker")) == (before, False)


def test_a_preview_never_delays_a_submission(site):
    with site.socket() as socket:
        for number in range(5):  # more than are ever read at once
            send(socket, long_text(2500), number)
        received = iter(lambda: receive(socket), None)
        next(message for message in received if (message["type"], message["request_id"]) == ("partial", 4))
        preview(socket, DIARY, "far shorter")
        first = next(message["type"] for message in received if message["type"] != "partial")
        assert first == "preview" or any(message["type"] == "preview" for message in received)
    assert first == "result"
