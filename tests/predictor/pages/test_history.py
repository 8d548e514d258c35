import csv
import io
import json

import pytest
from playwright.sync_api import expect

from inkling.core.validation import Entry
from tests.browsing import check_access, downloaded, press, save
from tests.made_up import DIARY, ESSAY, PLANS
from tests.sites import in_both_modes


def tick(page, *texts):
    for text in texts:
        page.get_by_role("checkbox", name=text[:40]).last.check()


@in_both_modes
def test_a_browser_reopens_compares_pools_downloads_and_deletes_its_results(page, site, scorer):
    formula = f"=historymarker {PLANS}"
    for text in (ESSAY, DIARY, formula):
        save(page, site, text)
    page.goto(f"{site.url}/history/")
    expect(page.locator("li time")).to_have_count(3)
    check_access(page)
    press(page, "Compare two")
    expect(page.get_by_role("alert")).to_contain_text("Tick two")

    tick(page, ESSAY, DIARY)
    press(page, "Compare two")
    one, other = (scorer.score([Entry(text, {})])["scores"]["openness"]["score"] for text in (ESSAY, DIARY))
    expect(page.locator("[data-trait=openness]")).to_contain_text(f"{abs(other - one):.2f})")
    check_access(page)

    page.goto(f"{site.url}/history/")
    tick(page, ESSAY, DIARY)
    press(page, "Pool as one author")
    expect(page.get_by_role("heading", level=1)).to_contain_text("2 texts by one author")
    pooled = scorer.score([Entry(ESSAY, {}), Entry(DIARY, {})])
    assert json.loads(downloaded(page, "link", "Download JSON"))[0]["scores"] == pooled["scores"]
    check_access(page)
    press(page, "Delete")

    rows = list(csv.DictReader(io.StringIO(downloaded(page, "button", "Download CSV").decode("utf-8-sig"))))
    assert [row["text"] for row in rows] == [f"'{formula}", DIARY, ESSAY]
    assert float(rows[2]["openness"]) == pytest.approx(one)

    assert site.holds("historymarker")
    page.get_by_text("Delete everything").click()
    press(page, "Delete all 3 for good")
    expect(page.get_by_text("Nothing yet")).to_be_visible()
    assert not site.holds("historymarker")


def test_one_visitor_never_sees_anothers(page, browser, site):
    site.http("/api/v1/predictions", {"text": PLANS})
    save(page, site, DIARY)
    other = browser.new_page()
    for _ in range(2):  # first with no cookie, then with its own
        other.goto(f"{site.url}/history/")
        expect(other.get_by_text("Nothing yet")).to_be_visible()
    save(other, site, ESSAY)
    other.goto(f"{site.url}/history/")
    other.get_by_text("Delete everything").click()
    press(other, "Delete all 1 for good")
    other.close()
    page.goto(f"{site.url}/history/")
    expect(page.get_by_role("listitem")).to_contain_text([DIARY[:40]])
