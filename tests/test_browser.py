"""The real `serve`, with the shipped model, in a real browser."""

import shutil
from pathlib import Path

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright

from predictor.scoring.traits import TRAITS
from predictor.scoring.validation import Entry

from .made_up import DIARY, ESSAY, long_text
from .support import Site, require, run

expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        found = [
            *map(shutil.which, ["chromium", "chromium-browser", "google-chrome"]),
            playwright.chromium.executable_path,
        ]
        program = next((path for path in found if path and Path(path).exists()), None)
        require(program, "no Chromium: install it, or run `.venv/bin/playwright install chromium`")
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def page(browser):
    page = browser.new_page(reduced_motion="reduce")
    errors = []
    page.on("pageerror", lambda error: errors.append(error))
    yield page
    page.close()
    assert not errors


def submit(page, text):
    page.get_by_label("Your text").fill(text)
    page.get_by_role("button", name="Score this text").click()


def test_a_pasted_essay_gets_nine_scores_with_their_time(page, site, scorer):
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(site.url)
    expect(page.get_by_label("Race")).to_have_count(0)
    page.get_by_label("Gender").select_option(label="Female")
    page.get_by_label("Income").fill("$50,000")
    submit(page, ESSAY)
    expect(page.get_by_role("status")).to_contain_text("words scored at")
    assert page.locator("time").get_attribute("datetime").endswith("Z")

    for key, each in scorer.score([Entry(ESSAY, {"gender": 2, "income": 50000})])["scores"].items():
        row = page.locator(f"[data-trait={key}]")
        expect(row).to_contain_text(TRAITS[key].name)
        assert float(row.locator(".score").inner_text()) == pytest.approx(each["score"], abs=0.006)
        dot, axis = row.locator(".dot").bounding_box(), row.locator(".axis").bounding_box()
        drawn = 1 + (TRAITS[key].top - 1) * (dot["x"] + dot["width"] / 2 - axis["x"]) / axis["width"]
        assert drawn == pytest.approx(each["score"], abs=0.03)
    assert all(url.startswith(site.url) for url in requests)


def test_a_refusal_is_explained_and_keeps_the_text(page, site):
    page.goto(site.url)
    submit(page, "Far too short.")
    expect(page.get_by_role("alert")).to_contain_text("at least 20 words")
    expect(page.get_by_label("Your text")).to_have_value("Far too short.")
    submit(page, long_text(600))
    expect(page.get_by_role("status")).to_contain_text("600 words scored")
    expect(page.get_by_role("alert", include_hidden=True)).to_be_empty()


@pytest.mark.parametrize(("scheme", "width"), [("light", 1280), ("dark", 360)])
def test_a_sample_is_scored_on_an_accessible_page(page, site, scheme, width):
    page.emulate_media(color_scheme=scheme)
    page.set_viewport_size({"width": width, "height": 800})
    page.goto(site.url)
    page.get_by_role("button", name="A late-night diary").click()
    page.keyboard.press("Control+Enter")
    expect(page.locator("[data-trait=fantasy]")).to_contain_text("Not validated on this kind of writing")
    expect(page.locator("[data-trait=fantasy]")).to_contain_class("unsure")
    expect(page.locator("[data-trait=openness]")).not_to_contain_class("unsure")
    results = Axe().run(page)
    assert results.violations_count == 0, results.generate_report()
    assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_the_page_collects_its_result_after_a_restart(page, tmp_path, tiny):
    with Site(tmp_path, tiny) as site:
        page.goto(site.url)
        with site.held():
            submit(page, DIARY)
            expect(page.get_by_role("status")).to_contain_text("Reading")
            site.kill()
        expect(page.get_by_role("status")).to_contain_text("No connection")
        site.start()
        expect(page.get_by_role("status")).to_contain_text("words scored")
        assert len(site.rows()) == 1


def test_an_administrator_reads_a_submission_as_text(page, site):
    markup = "<img src=x onerror=alert(1)> <b>marker</b>"
    result = site.http("/api/v1/predictions", {"text": f"{markup} {DIARY}"})[1]
    account = {"INKLING_DATA_DIR": site.data, "DJANGO_SUPERUSER_PASSWORD": "a long test password"}
    assert (
        run("createsuperuser", "--noinput", "--username", "ada", "--email", "a@example.org", **account).returncode == 0
    )

    page.goto(f"{site.url}/admin/predictor/submission/")
    page.get_by_label("Username").fill("ada")
    page.get_by_label("Password").fill(account["DJANGO_SUPERUSER_PASSWORD"])
    page.get_by_role("button", name="Log in").click()
    page.get_by_role("row").filter(has_text=markup).get_by_role("link").click()
    expect(page.locator(".field-text")).to_contain_text(markup)
    logit = result["members"][0]["logits"]["openness"]
    expect(page.get_by_role("row").filter(has_text="Openness")).to_contain_text(f"{logit:.3f}"[:-1])
    expect(page.get_by_role("button", name="Save")).to_have_count(0)
    assert "marker" not in site.log
