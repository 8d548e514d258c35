"""Questionnaires, consent, and the way from a visitor's text to a new model."""

import csv
import io
import re
import urllib.request
from http.cookiejar import CookieJar
from random import Random
from urllib.parse import urlencode
from uuid import uuid4

import pytest
from hypothesis import given
from hypothesis import strategies as st
from playwright.sync_api import expect
from scipy.stats import pearsonr

from tests import made_up
from tests.browsing import check_access, downloaded, press, save, sign_in, submit
from tests.made_up import DIARY, ESSAY
from tests.sites import Site
from tests.support import run, until

VISITOR_TEXT = made_up.text(Random(0), 0.9)
GIVE = {"action": "give", "agrees": "on", "wrote_it": "on"}
BFI = 'title = "Mine"\ncredit = "Made up"\nscale = ["No", "b", "c", "d", "Yes"]\nitems = ["I <b>fret</b>", "I relax"]\n'


class Visitor:
    """A browser without scripts."""

    def __init__(self, site):
        self.site, self.jar = site, CookieJar()
        self.opener = urllib.request.build_opener(urllib.request.HTTPCookieProcessor(self.jar))
        self.get("/")

    def get(self, path):
        return self.opener.open(self.site.url + path).read().decode()

    def post(self, path, **fields):
        token = next(cookie.value for cookie in self.jar if cookie.name == "csrftoken")
        answer = self.opener.open(self.site.url + path, urlencode({"csrfmiddlewaretoken": token, **fields}).encode())
        return answer.url.removeprefix(self.site.url)

    def answer(self, openness, path="/study/"):
        return self.post(
            path,
            **{
                f"item-{n}": {5: openness, 10: 8 - openness}.get(n, Random(n * openness).randint(1, 7))
                for n in range(1, 11)
            },
        )

    def give(self, text):
        return self.post(self.post("/", text=text, request_id=uuid4()), **GIVE)


def fill(page, choose):
    for number, item in enumerate(page.get_by_role("group").all(), 1):
        item.locator("label").nth(choose(number) - 1).click()
    press(page, "Save my answers")


def give(page):
    page.get_by_label("I wrote this myself").check()
    page.get_by_label("I agree").check()
    press(page, "Give it to research")
    expect(page.get_by_role("button", name="Withdraw it")).to_be_visible()


def came_first_values(site):
    return [row["came_first"] for row in site.sql("SELECT came_first FROM predictor_answers ORDER BY id")]


def test_the_loop_from_a_visitors_text_to_a_served_model(page, browser, tmp_path, tiny, mode, command, backbone):
    with Site(tmp_path, tiny, **mode) as site:
        save(page, site, VISITOR_TEXT)
        expect(page.get_by_role("region", name="How you write")).to_contain_text("Prepositions")
        page.get_by_role("link", name="Take a short questionnaire").click()
        check_access(page)
        fill(page, lambda number: {5: 7, 10: 2}.get(number, 4))
        expect(page.locator("[data-trait=openness]")).to_contain_text("Your questionnaire: 6.50")
        expect(page.get_by_label("I agree")).not_to_be_checked()
        check_access(page)
        give(page)

        random = Random(1)
        for number in range(24):
            visitor = Visitor(site)
            visitor.answer(openness := 1 + number % 7)
            visitor.give(text := made_up.text(random, (openness - 1) / 6))
        visitor.give(text)  # the same again
        visitor.give(made_up.text(random, 0.3))
        visitor.post("/", text=f"nevergiven {VISITOR_TEXT}")
        visitor.post(visitor.give(f"withdrawn {VISITOR_TEXT}"), action="withdraw")
        Visitor(site).give(f"unanswered {VISITOR_TEXT}")

        sign_in(page, site, "rae")
        page.locator("#action-toggle").check()
        page.get_by_label("Action:").select_option("approved")
        press(page, "Go")
        expect(page.get_by_text("30 approved")).to_be_visible()
        visitor.give(f"unapproved {VISITOR_TEXT}")
        page.get_by_role("link", name="Dashboard").click()
        cells = page.locator("#agreement").get_by_role("row", name="Openness").get_by_role("cell").all_inner_texts()
        assert (cells[1], cells[3], float(cells[0].split()[0]) > 0.6) == ("25", "24", True)
        check_access(page)
        (table := tmp_path / "export.csv").write_bytes(downloaded(page, "link", "Export for research"))
        rows = list(csv.DictReader(io.StringIO(content := table.read_text("utf-8-sig"))))
        assert (len(rows), len({row["author"] for row in rows})) == (26, 25)
        assert (rows[0]["text"], rows[0]["openness"], rows[0]["came_first"]) == (VISITOR_TEXT, "6.5", "prediction")
        assert not any(row["visitor"][:12] in content or str(row["id"])[:8] in content for row in site.rows())
        assert "Log in" in site.http("/admin/predictor/submission/research/tipi.csv")[1]

        command(
            "train", table, "--recipe", made_up.write_method(tmp_path, "cues", backbone), "--output", tmp_path / "new"
        )
        site.settings["INKLING_MODEL"] = tmp_path / "new"
        for process in [*site.workers, site]:
            process.kill(15)
        for process in [site, *site.workers]:
            site.revive(process)
        save(page, site, VISITOR_TEXT)
        expect(page.get_by_role("contentinfo")).to_contain_text("model cues@")
        expect(page.locator("[data-trait=openness]")).to_contain_text("Your questionnaire: 6.50")
        page.get_by_role("link", name="Decide about this text").click()
        give(page)
        page.goto(f"{site.url}/admin/predictor/submission/dashboard/")
        expect(page.locator("#content")).to_contain_text("trained on them: 1")


def test_a_study_link_asks_first_and_a_preview_counts_as_seeing(page, site):
    page.goto(f"{site.url}/study/")
    fill(page, lambda number: 4)
    expect(page.get_by_role("heading", level=1)).to_contain_text("Step 2")
    submit(page, VISITOR_TEXT)
    give(page)
    page.goto(f"{site.url}/study/")
    press(page, "Start as a new participant")
    page.goto(site.url)
    expect(page.get_by_label("Your text")).to_be_empty()
    page.get_by_label("Your text").fill(DIARY)
    expect(page.get_by_role("status")).to_contain_text("A preview")
    page.goto(f"{site.url}/study/")
    fill(page, lambda number: 4)
    assert until(lambda: len(came_first_values(site)) == 2 and came_first_values(site)) == [
        "questionnaire",
        "prediction",
    ]


def test_consent_and_answers_are_the_writers_alone_and_never_for_a_sample(site):
    writer, other = Visitor(site), Visitor(site)
    writer.answer(7)
    other.answer(1)
    path = writer.post("/", text=VISITOR_TEXT)
    assert ("Your questionnaire: 7.00" in writer.get(path), "questionnaire:" in other.get(path)) == (True, False)
    sample = writer.post("/", text=f"My own opening. {ESSAY[60:400].upper()}")
    for who, where, fields, status in [
        (other, path, GIVE, "403"),
        (writer, path, {"action": "give", "agrees": "on"}, "400"),
        (writer, sample, GIVE, "400"),
        (writer, "/questionnaire/", {"item-1": 8}, "400"),
    ]:
        with pytest.raises(urllib.error.HTTPError, match=status):
            who.post(where, **fields)
    assert [site.rows(address.split("/")[2])[0]["consented_at"] for address in (path, sample)] == [None, None]

    writer.post(path, **GIVE)
    writer.post("/history/", action="withdraw-all")
    assert site.rows(path.split("/")[2])[0]["consented_at"] is None
    before = len(came_first_values(site))
    writer.post("/history/", action="delete-all")
    assert len(came_first_values(site)) == before - 1


def test_retention_spares_what_was_given_until_it_is_withdrawn(tmp_path, tiny):
    with Site(tmp_path, tiny, INKLING_RETENTION_DAYS=30) as site:
        giver, other = Visitor(site), Visitor(site)
        for visitor in (giver, other):
            visitor.answer(3)
            visitor.post("/", text=f"oldmarker {VISITOR_TEXT}")
        path = giver.give(f"givenmarker {VISITOR_TEXT}")
        for table in ("submission", "answers"):
            site.sql(f"UPDATE predictor_{table} SET created_at = '2001-01-01'")
        until(lambda: not site.holds("oldmarker") and len(came_first_values(site)) == 1)
        giver.post(path, action="withdraw")
        until(lambda: not site.holds("givenmarker") and not came_first_values(site))


def test_a_site_adds_a_questionnaire_of_its_own(tmp_path, tiny):
    (tmp_path / "mine.toml").write_text(f'{BFI}[key]\nneuroticism = "1 2R"\n')
    with Site(tmp_path, tiny, INKLING_QUESTIONNAIRES=tmp_path) as site:
        visitor = Visitor(site)
        assert "I &lt;b&gt;fret" in visitor.get("/study/mine/")
        visitor.post("/questionnaire/mine/", **{"item-1": 5, "item-2": 2})
        assert re.search(r"Emotional stability.*1\.75", visitor.get("/questionnaire/mine/"))
    (tmp_path / "mine.toml").write_text(f'{BFI}[key]\nneuroticism = "1 3R"\n')
    assert "key.neuroticism must list items from 1 to 2" in run("serve", "--port", 0, **site.settings).stderr


@given(st.lists(st.integers(1, 7), min_size=10, max_size=10))
def test_the_tipi_is_scored_by_its_key(answers):
    from predictor.studies.questionnaire import offered

    key = {
        "extraversion": (1, 6),
        "agreeableness": (7, 2),
        "conscientiousness": (3, 8),
        "stability": (9, 4),
        "openness": (5, 10),
    }
    assert offered()["tipi"].scores(answers) == {
        t: (answers[a - 1] + 8 - answers[b - 1]) / 2 for t, (a, b) in key.items()
    }


@given(st.lists(st.tuples(st.integers(1, 7), st.integers(1, 7)), max_size=30))
def test_the_live_r_and_its_interval_are_scipys(more):
    from predictor.studies.agreement import correlation

    pairs = [(1, 2), (2, 1), (3, 5), (4, 3), *more]
    expected = pearsonr(*zip(*pairs, strict=True))
    assert list(correlation(pairs).values()) == pytest.approx(
        [len(pairs), expected.statistic, *expected.confidence_interval()], abs=1e-4
    )
    assert correlation(pairs[:3]) == {"n": 3}
