import csv
import io
import json
import zipfile

import openpyxl
import pytest
from playwright.sync_api import expect

from inkling.core.paths import EXAMPLE
from tests import made_up
from tests.browsing import check_access, downloaded, press
from tests.made_up import DIARY, ESSAY, PLANS, write_csv
from tests.sites import in_both_modes
from tests.support import CORPORA, ask, receive, require, until

PATH = "/api/v1/batches"
ROWS = [
    {"id": "007", "author": "ann", "text": ESSAY, "gender": "F", "race": "racemarker", "phone": "phonemarker"},
    {"id": "=1+1", "author": "ann", "text": "Too short.", "gender": "F"},
    {"id": "c\x07", "author": "", "text": f"batchmarker {PLANS}", "gender": "unknown"},
    {"id": "d", "author": "ann", "text": DIARY, "gender": "2.0"},
]


def write_long_table(tmp_path, count):
    return write_csv(tmp_path / "many.csv", [{"id": n, "text": f"{n} {DIARY}"} for n in range(count)])


def results(site, batch, form="csv"):
    return site.download(f"{PATH}/{batch['id']}/results?format={form}")


@in_both_modes
@pytest.mark.parametrize("pooled", [False, True])
def test_a_batch_gives_what_the_command_line_gives_and_is_erased_whole(site, command, tmp_path, pooled):
    table = write_csv(tmp_path / "t.csv", ROWS)
    status, batch = site.upload(PATH, {"file": table}, by_author=str(pooled))
    assert (status, site.finished(batch)["refused"]) == (202, 1)
    options = ["--by-author"] if pooled else []
    assert results(site, batch).decode("utf-8-sig") == command("predict", table, "--format", "csv", *options)
    command("predict", table, "--format", "wassa", "--output", tmp_path, *options)
    official = zipfile.ZipFile(io.BytesIO(results(site, batch, "wassa")))
    assert official.read("predictions_IRI.tsv") == (tmp_path / "predictions_IRI.tsv").read_bytes()

    sheet = openpyxl.load_workbook(io.BytesIO(results(site, batch, "xlsx"))).active
    assert [(cell.value, cell.data_type) for cell in sheet["A"][1:3]] == [("007", "s"), ("=1+1", "s")]
    assert sheet["D2"].value == json.loads(results(site, batch, "jsonl").splitlines()[0])["scores"]["openness"]["score"]

    assert [site.holds(f"{prefix}marker") for prefix in ("batch", "race", "phone")] == [True, False, False]
    assert site.http(f"{PATH}/{batch['id']}", method="DELETE")[0] == 204
    assert not site.holds("batchmarker")


@in_both_modes
def test_a_visitor_corrects_the_columns_watches_and_adds_labels(page, site, tmp_path):
    lines = [
        ["Spring survey"],
        [],
        ["Who", "Answer 3", "Secret"],
        *([n, f"{n} {ESSAY}", "secretmarker"] for n in range(200)),
    ]
    with (tmp_path / "<b>.csv").open("w", encoding="utf-16", newline="") as file:
        csv.writer(file, delimiter=";").writerows(lines)
    page.goto(f"{site.url}/batches/")
    check_access(page)
    page.get_by_label("A csv").set_input_files(tmp_path / "<b>.csv")
    press(page, "Upload")
    expect(page.get_by_role("heading", level=1)).to_have_text("<b>.csv")
    check_access(page)
    press(page, "Score the rows")
    expect(page.get_by_role("alert")).to_contain_text("which column")
    page.get_by_label("Text", exact=True).select_option(label="Answer 3")
    press(page, "Score the rows")
    expect(page.get_by_role("progressbar")).to_be_visible()
    expect(page.get_by_role("heading", name="Distributions")).to_be_visible(timeout=120_000)  # as `until` waits
    assert not site.holds("secretmarker")

    page.get_by_role("link", name="Tables").click()
    page.get_by_role("link", name="<b>.csv").click()
    assert len(downloaded(page, "link", "Download CSV").splitlines()) == 201
    gold = [
        dict.fromkeys(["openness", "conscientiousness", "extraversion", "agreeableness", "stability"], 1 + n % 7)
        for n in range(200)
    ]
    for rows, words in [(gold[1:], "199 rows, but there are 200"), (gold, "0.2301")]:
        page.get_by_label("gold file").set_input_files(write_csv(tmp_path / "gold.csv", rows))
        press(page, "Measure against it")
        expect(page.get_by_role("main")).to_contain_text(words)
    check_access(page)


@in_both_modes
def test_figures_are_those_of_evaluate(site, command, tmp_path):
    (section,) = site.finished(site.upload(PATH, {"file": EXAMPLE})[1])["evaluation"]["sections"]
    assert f"{section['figures']['tracks']['IRI']['r']:.4f}" in command("evaluate", EXAMPLE, "--output", tmp_path / "r")


def test_the_shared_tasks_dev_file_gets_the_stored_out_of_fold_figures(site):
    require(CORPORA.is_dir(), "the corpora are not in ../shared/data")
    dev, gold = (next(CORPORA.glob(f"wassa2022/{name}_dev_*")) for name in ("messages", "goldstandard"))
    batch = site.finished(site.upload(PATH, {"file": dev, "gold": gold})[1])
    assert "out-of-fold figures for this file" in batch["evaluation"]["remarks"][1]


@in_both_modes
def test_a_visitor_goes_first_and_a_cancelled_batch_keeps_every_row(site, tmp_path):
    batch = site.upload(PATH, {"file": write_long_table(tmp_path, 5000)})[1]
    with site.socket() as watcher, site.socket() as visitor:
        watcher.send(json.dumps({"type": "watch", "request_id": "w", "id": batch["id"]}))
        until(lambda: receive(watcher)["scored"])
        assert ask(visitor, ESSAY)["type"] == "result"
        assert site.http(f"{PATH}/{batch['id']}/results")[0] == 409
        assert site.http(f"{PATH}/{batch['id']}/cancel", b"")[1]["status"] == "cancelled"
        last = until(lambda: (reply := receive(watcher))["status"] == "cancelled" and reply)
    rows = list(csv.DictReader(io.StringIO(results(site, batch).decode("utf-8-sig"))))
    assert [row["id"] for row in rows] == [str(n) for n in range(5000)]
    assert [row["error"] for row in rows] == [""] * last["scored"] + ["cancelled"] * (5000 - last["scored"])


def write_zip_bomb(path):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("xl/sharedStrings.xml", bytes(101_000_000))


@pytest.mark.parametrize(
    ("name", "write", "code"),
    [
        ("t.csv", lambda path: path.write_text("text\n" + "a\n" * 20_001), "too_many_rows"),
        ("t.csv", lambda path: path.write_text("text" + ",a" * 200 + "\na\n"), "too_many_columns"),
        ("t.csv", lambda path: path.write_bytes(b"a" * 16_000_001), "file_too_big"),
        ("t.xlsx", write_zip_bomb, "file_too_big"),
        ("t.xlsx", lambda path: path.write_text("no workbook"), "unreadable_file"),
        ("t.csv", lambda path: path.write_text(""), "empty_file"),
        ("t.csv", lambda path: path.write_text("id,body\n1,a\n"), "missing_column"),
        ("t.docx", lambda path: made_up.write_docx(path, [ESSAY]), "unknown_format"),
    ],
)
def test_an_unusable_upload_is_refused_by_its_own_name(site, tmp_path, name, write, code):
    write(tmp_path / name)
    error = site.upload(PATH, {"file": tmp_path / name})[1]["error"]
    assert (error["code"], name in error["message"], "upload." in error["message"]) == (code, True, False)


def test_the_api_takes_the_name_of_an_unrecognised_column(site, tmp_path):
    table = write_csv(tmp_path / "t.csv", [{"who": "a", "body": ESSAY}])
    batch = site.finished(site.upload(PATH, {"file": table}, columns='{"text": "body"}')[1])
    assert (batch["scored"], batch["refused"]) == (1, 0)
