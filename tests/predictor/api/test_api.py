import re
import shutil
import sys
import uuid

import pytest

from inkling.core.text import normalise
from inkling.core.validation import Entry
from tests.made_up import DIARY, ESSAY
from tests.sites import in_both_modes
from tests.support import ROOT, require, run, until

pytestmark = in_both_modes

PATH = "/api/v1/predictions"


def test_a_prediction_is_made_read_and_deleted(site, scorer):
    status, result = site.http(PATH, {"text": DIARY, "demographics": {"income": 0}})
    assert status == 200
    assert result.items() >= scorer.score([Entry(DIARY, {"income": 0})]).items()
    address = f"{PATH}/{result['id']}"
    assert site.http(address) == (200, result)
    assert site.http(address, method="DELETE")[0] == 204
    assert site.http(address)[0] == 404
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


def test_several_texts_are_scored_as_one_author(site, scorer):
    texts = [f"{DIARY}\n\nThe end.", ESSAY]
    result = site.http(PATH, {"texts": texts, "demographics": {"age": 30}})[1]
    assert result.items() >= scorer.score([Entry(normalise(text), {"age": 30}) for text in texts]).items()
    assert " ".join(result["explanation"]["sentences"]) == normalise(" ".join(texts))
    assert site.http(PATH, {"texts": [DIARY, "Short."]})[1]["error"]["message"].startswith("Text 2:")
    assert site.http(PATH, {"texts": [DIARY] * 200})[1]["error"]["code"] == "too_long"


def test_the_model_and_the_api_describe_themselves(site, scorer):
    model = site.http("/api/v1/model")[1]
    assert (model["model"], model["traits"]["fantasy"]["high"]) == (scorer.bundle.version, 5)
    description = site.http("/api/v1/openapi.json")[1]
    assert {PATH, "/api/v1/batches", "/api/v1/model"} <= set(description["paths"])
    assert set(site.http(PATH, {"text": DIARY})[1]) <= set(
        description["components"]["schemas"]["Prediction"]["properties"]
    )


def examples():
    blocks = re.findall(r"```(sh|python)\n(.*?)```", (ROOT / "docs" / "api.md").read_text(), re.DOTALL)
    return [pytest.param(language, code, id=f"{language}-{n}") for n, (language, code) in enumerate(blocks)]


@pytest.mark.parametrize(("language", "code"), examples())
def test_the_docs_examples_run(site, language, code):
    require(language == "python" or shutil.which("curl"), "curl is not installed")
    program = [sys.executable, "-c"] if language == "python" else ["bash", "-ec"]
    done = run(code.replace(":8000", f":{site.port}"), program=program, cwd=ROOT, no_proxy="127.0.0.1")
    assert done.returncode == 0, done.stderr
    assert re.search(r"openness.*\d\.\d", done.stdout, re.DOTALL)
