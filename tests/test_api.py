import uuid

import pytest

from predictor.scoring.validation import Entry

from .made_up import DIARY
from .support import until

PATH = "/api/v1/predictions"


def test_a_prediction_is_made_read_and_deleted(site, scorer):
    status, result = site.http(PATH, {"text": DIARY, "demographics": {"income": 0}})
    assert status == 200
    assert result.items() >= scorer.score([Entry(DIARY, {"income": 0})]).items()
    own = f"{PATH}/{result['id']}"
    assert site.http(own) == (200, result)
    assert site.http(own, method="DELETE")[0] == 204
    assert site.http(own)[0] == 404
    assert result["id"] not in site.log


def test_a_slow_prediction_answers_with_its_id(site):
    with site.held():
        status, pending = site.http(PATH, {"text": DIARY})
    assert (status, pending["status"]) == (202, "pending")
    assert until(lambda: site.http(f"{PATH}/{pending['id']}")[1].get("scores"))


@pytest.mark.parametrize(
    ("path", "body", "headers", "status", "code"),
    [
        (PATH, {"text": "Too short."}, {}, 400, "too_short"),
        (PATH, b"\xff{", {}, 400, "malformed_json"),
        (PATH, b" " * 17_000_000, {}, 400, "too_long"),
        (PATH, {"text": DIARY}, {"Origin": "http://localhost:1"}, 403, "foreign_origin"),
        (PATH, None, {}, 405, "method_not_allowed"),
        (f"{PATH}/{uuid.UUID(int=1)}", None, {}, 404, "not_found"),
        (f"{PATH}/1", None, {}, 404, "not_found"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_every_error_has_one_shape(site, path, body, headers, status, code):
    answer = site.http(path, body, **headers)
    assert answer == (status, {"error": {"code": code, "message": answer[1]["error"]["message"]}})


def test_the_effect_of_demographics_comes_on_request(site, scorer):
    result = site.http(PATH, {"text": DIARY, "demographics": {"age": 60}, "demographic_effect": True})[1]
    assert result.items() >= scorer.score([Entry(DIARY, {"age": 60})], contrast=True).items()
