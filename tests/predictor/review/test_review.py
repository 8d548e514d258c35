"""These tests cover the administrators' pages and erasure."""

import csv
import io
from signal import SIGTERM

import pytest
from playwright.sync_api import expect

from tests.browsing import check_access, downloaded, press, sign_in
from tests.made_up import DIARY, ESSAY, PLANS, long_text, write_csv
from tests.sites import Site
from tests.support import until

PATH = "/api/v1/predictions"
MARKUP = "<img src=x onerror=boom()> reviewmarker"


@pytest.fixture
def fresh_site(tmp_path, tiny, mode):
    with Site(tmp_path, tiny, **mode) as site:
        yield site


def act_on_all(page, action, comment=""):
    page.locator("#action-toggle").check()
    page.get_by_label("Action:").select_option(action)
    page.get_by_label("Comment").fill(comment)


def test_a_reviewer_finds_reviews_exports_and_scores_again_but_cannot_delete(page, fresh_site):
    first, *_ = (fresh_site.http(PATH, {"text": text})[1] for text in (f"{MARKUP} {DIARY}", ESSAY, PLANS[:150]))
    sign_in(page, fresh_site, "rae")
    queue, rows = page.url, page.locator("#result_list tbody tr")
    page.get_by_role("link", name="Short text").click()
    expect(rows).to_contain_text([PLANS[:40]])
    check_access(page)
    page.goto(f"{queue}?q=REVIEWMARKER")
    rows.get_by_role("link").click()
    expect(page.locator(".text")).to_contain_text(MARKUP)
    expect(page.get_by_role("row", name="Openness")).to_contain_text(
        f"{first['members'][0]['logits']['openness']:.3f}"[:-1]
    )
    expect(page.get_by_role("link", name="Delete")).to_have_count(0)
    page.get_by_label("Comment").fill("=Has markup")
    press(page, "Flag")
    expect(page.locator(".verdict")).to_contain_text("Flagged by rae")
    press(page, "Score again")
    until(lambda: fresh_site.http(f"{PATH}/{first['id']}")[1].get("completed_at", "") > first["completed_at"])
    page.reload()
    expect(page.get_by_text("Earlier result")).to_be_visible()
    check_access(page)

    page.goto(f"{queue}?review__exact=unreviewed")
    expect(page.locator("option[value=delete_selected]")).to_have_count(0)
    act_on_all(page, "approved", "Fine")
    press(page, "Go")
    page.goto(queue)
    act_on_all(page, "export")
    exported = list(csv.DictReader(io.StringIO(downloaded(page, "button", "Go").decode("utf-8-sig"))))
    assert [(row["review"], row["comment"]) for row in exported] == [("approved", "Fine")] * 2 + [
        ("flagged", "'=Has markup")
    ]
    assert float(exported[2]["openness"]) == first["scores"]["openness"]["score"]

    page.get_by_role("link", name="Dashboard").click()
    for words in ("2 approved", "3 submissions in 30 days", "median", "Openness"):
        expect(page.locator("#content")).to_contain_text(words)
    check_access(page)
    for path in (f"predictor/submission/{first['id']}/delete/", "auth/user/", "predictor/batch/"):
        assert page.request.get(f"{fresh_site.url}/admin/{path}").status == 403
    assert "Log in" in fresh_site.http("/admin/predictor/submission/dashboard/")[1]


def test_deleting_in_the_admin_or_the_api_leaves_no_byte(page, fresh_site):
    keys = [fresh_site.http(PATH, {"text": f"marker{n} {long_text(1500)} marker{n}"})[1]["id"] for n in range(3)]
    fresh_site.http(f"{PATH}/{keys[0]}", method="DELETE")
    assert [fresh_site.holds(f"marker{n}") for n in range(3)] == [False, True, True]

    sign_in(page, fresh_site, "ada", superuser=True)
    page.goto(f"{fresh_site.url}/admin/predictor/submission/{keys[1]}/change/")
    page.get_by_label("Comment").fill("It says marker1")
    press(page, "Reject")
    page.get_by_role("link", name="Delete").click()
    press(page, "Yes, I’m sure")
    assert [fresh_site.holds(f"marker{n}") for n in (1, 2)] == [False, True]
    act_on_all(page, "delete_selected")
    press(page, "Go")
    press(page, "Yes, I’m sure")
    expect(page.get_by_text("Successfully deleted 1")).to_be_visible()
    assert not fresh_site.holds("marker2")


def test_nothing_expires_unless_the_site_sets_a_period(fresh_site, tmp_path):
    site = fresh_site
    _, new = (site.http(PATH, {"text": f"{age}marker {ESSAY}"})[1] for age in ("old", "new"))
    site.finished(site.upload("/api/v1/batches", {"file": write_csv(tmp_path / "t.csv", [{"text": "oldmarker"}])})[1])
    with site.database() as database:
        database.execute("UPDATE predictor_submission SET created_at = '2001-01-01' WHERE text LIKE 'old%'")
        database.execute("UPDATE predictor_batch SET created_at = '2001-01-01'")
    site.kill()
    site.start()
    assert site.http("/healthz")[0] == 200
    # The site tidies as it starts, and a clean stop waits for that to end.
    assert site.kill(SIGTERM) == 0
    assert len(site.rows()) == 2
    assert len(site.sql("SELECT id FROM predictor_batch")) == 1
    assert site.holds("oldmarker")

    site.settings["INKLING_RETENTION_DAYS"] = 30
    site.start()
    until(lambda: not site.holds("oldmarker"))
    assert len(site.rows()) == 1
    assert site.sql("SELECT id FROM predictor_batch") == []
    assert site.http(f"{PATH}/{new['id']}")[0] == 200
    assert "for 30 days" in site.http("/")[1]
