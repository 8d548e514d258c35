"""The page with the text box: the real `serve`, with the shipped model, in a real browser."""

import numpy as np
import pytest
from playwright.sync_api import expect

from inkling.core.traits import TRAITS
from inkling.core.validation import Entry
from tests.browsing import check_access, press, submit
from tests.made_up import DIARY, ESSAY, PLANS, long_text, write_docx
from tests.sites import Site
from tests.support import until


def shown(page, trait):
    return page.locator(f"[data-trait={trait}] .score")


def test_a_pasted_essay_gets_nine_scores_with_their_time(page, site, scorer):
    page.goto(site.url)
    check_access(page)
    expect(page.get_by_label("Race")).to_have_count(0)
    page.get_by_label("Gender").select_option(label="Female")
    page.get_by_label("Income").fill("$50,000")
    submit(page, ESSAY)
    expect(page.get_by_role("status")).to_contain_text("words scored at")
    assert page.locator("time").get_attribute("datetime").endswith("Z")

    expected = scorer.score([Entry(ESSAY, {"gender": 2, "income": 50000})], contrast=True)
    expect(page.locator(".summary")).to_have_text(expected["summary"])
    for key, score in expected["scores"].items():
        row = page.locator(f"[data-trait={key}]")
        for words in (TRAITS[key].name, TRAITS[key].high_pole, score["meaning"], score["reliability"]):
            expect(row).to_contain_text(words)
        assert float(shown(page, key).inner_text()) == pytest.approx(score["score"], abs=0.006)
        dot, axis = row.locator(".dot").bounding_box(), row.locator(".ticks").bounding_box()
        drawn = 1 + (TRAITS[key].top - 1) * (dot["x"] + dot["width"] / 2 - axis["x"]) / axis["width"]
        assert drawn == pytest.approx(score["score"], abs=0.03)

    for key in ("stability", "fantasy"):
        page.get_by_role("link", name=TRAITS[key].name).press("Enter")
        expect(page.locator(".key:visible")).to_contain_text(f"{abs(expected['demographic_effect'][key]):.2f}")
        shades = [int(span.get_attribute("data-shade")) for span in page.locator(".passage span").all()]
        assert np.corrcoef(shades, expected["explanation"]["traits"][key]["sentences"])[0, 1] > 0.9
    page.get_by_text("Details:").press("Enter")
    expect(page.locator("#why")).to_contain_text(expected["prompt"])
    check_access(page)


def test_scores_follow_the_typing_and_a_reload_keeps_the_draft(page, site, scorer):
    before = len(site.rows())
    page.goto(site.url)
    page.get_by_label("Your text").press_sequentially(ESSAY[:150])
    page.get_by_label("Your text").fill(DIARY)
    expected = scorer.score([Entry(DIARY, {})])
    for _ in range(2):
        expect(page.locator("#count")).to_have_text(f"{expected['words']} words")
        expect(page.locator("[data-trait=fantasy]")).to_contain_text("Not validated on this kind of writing")
        expect(page.locator("[data-trait=fantasy]")).to_contain_class("unsure")
        expect(page.get_by_role("status")).to_contain_text("not stored")
        page.reload()
    assert len(site.rows()) == before


def test_with_previews_off_nothing_is_sent_until_the_text_is_saved(page, site):
    frames = []
    page.on("websocket", lambda socket: socket.on("framesent", lambda frame: frames.append(frame)))
    page.goto(site.url)
    page.get_by_label("Scores follow my typing").uncheck()
    page.get_by_role("button", name="Plans for the weekend").click()
    expect(page.get_by_role("status")).to_have_text("Not scored yet.")
    page.wait_for_timeout(400)
    page.keyboard.press("Control+Enter")
    expect(page.get_by_role("status")).to_contain_text("words scored")
    assert ['"type":"predict"' in frame for frame in frames] == [True]


def test_a_refusal_is_explained_and_keeps_the_text(page, site):
    page.goto(site.url)
    submit(page, "Far too short.")
    expect(page.get_by_role("alert")).to_contain_text("at least 20 words")
    expect(page.get_by_label("Your text")).to_have_value("Far too short.")
    submit(page, f"<img/src=x onerror=boom()> {long_text(600)}")
    expect(page.get_by_role("status")).to_contain_text("words scored")
    expect(page.locator(".passage")).to_contain_text(
        "<img/src=x"
    )  # a browser takes it for a tag, and cleaning does not
    expect(page.get_by_role("alert", include_hidden=True)).to_be_empty()


def test_a_document_can_be_chosen_or_dropped(page, site, tmp_path):
    page.goto(site.url)
    page.get_by_label("Or a txt").set_input_files(write_docx(tmp_path / "diary.docx", [DIARY, PLANS]))
    expect(page.get_by_label("Your text")).to_have_value(f"{DIARY}\n{PLANS}")
    drop = "name => { const d = new DataTransfer(); d.items.add(new File(['Dropped words'], name)); return d; }"
    page.dispatch_event("#text", "drop", {"dataTransfer": page.evaluate_handle(drop, "notes.pdf")})
    expect(page.get_by_role("alert")).to_contain_text("notes.pdf is not a readable pdf")
    page.dispatch_event("#text", "drop", {"dataTransfer": page.evaluate_handle(drop, "notes.md")})
    expect(page.get_by_label("Your text")).to_have_value("Dropped words")


def test_the_form_works_without_scripts(browser, site, scorer):
    page = browser.new_page(java_script_enabled=False)
    page.goto(site.url)
    page.get_by_label("Age in years").fill("300")
    submit(page, ESSAY)
    expect(page.get_by_role("alert")).to_contain_text("Age must be")
    expect(page.get_by_label("Your text")).to_have_value(ESSAY)
    page.get_by_label("Age in years").fill("30")
    press(page, "Score and save")
    expected = scorer.score([Entry(ESSAY, {"age": 30})])["scores"]["openness"]["score"]
    assert float(shown(page, "openness").inner_text()) == pytest.approx(expected, abs=0.006)
    page.close()


def test_the_page_collects_its_result_after_a_restart(page, tmp_path, tiny):
    with Site(tmp_path, tiny) as site:
        page.goto(site.url)
        with site.held():
            submit(page, DIARY)
            expect(page.get_by_role("status")).to_contain_text("Reading")
            page.reload()
            expect(page.get_by_role("status")).to_contain_text("Reading")
            site.kill()
        expect(page.get_by_role("status")).to_contain_text("No connection")
        site.start()
        expect(page.get_by_role("status")).to_contain_text("words scored")
        expect(page.get_by_label("Your text")).to_have_value(DIARY)
        assert len(site.rows()) == 1


def test_the_model_page_shows_the_card_and_its_plots(page, site):
    page.goto(f"{site.url}/model/")
    expect(page.get_by_role("heading", name="Error by gender, age and race")).to_be_visible()
    page.get_by_role("img").first.scroll_into_view_if_needed()
    until(lambda: page.evaluate("document.querySelector('img').naturalWidth > 0"))
    check_access(page)


def test_the_api_docs_come_from_the_site_itself(page, site):
    page.goto(site.url)
    page.get_by_role("link", name="API").click()
    expect(page.get_by_text("Start Batch")).to_be_visible()
