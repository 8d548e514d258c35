import csv
import io
import itertools
import json
import zipfile

import pytest
from django.core.management import CommandError

from inkling.core.paths import EXAMPLE
from inkling.core.validation import Entry, validate
from inkling.files.records import Record, read_records
from inkling.scoring.bundle import Bundle
from inkling.workflows.predictions import Options, Predictor
from tests.made_up import DIARY, ESSAY, PLANS, write_csv
from tests.support import run

ROWS = [
    {"id": "007", "author": "ann", "text": ESSAY, "age": "22"},
    {"id": "=1+1", "author": "ann", "text": "Too short.", "age": "22"},
    {"id": "c", "author": "", "text": PLANS, "age": "NA"},
    {"id": "d", "author": "ann", "text": DIARY, "age": ""},
    {"id": "e", "author": "", "text": DIARY, "age": ""},
]


@pytest.fixture
def table(tmp_path):
    return write_csv(tmp_path / "texts.csv", ROWS)


def lines(output):
    return [json.loads(line) for line in output.splitlines()]


def test_one_text_is_scored_in_another_process_alike_and_nothing_is_stored(scorer, tmp_path):
    done = run("predict", "--text", ESSAY, "--gender", "F", "--format", "jsonl", INKLING_DATA_DIR=tmp_path / "data")
    assert json.loads(done.stdout).items() >= scorer.score([Entry(ESSAY, {"gender": 2})]).items()
    assert not (tmp_path / "data").exists()


def test_every_row_comes_back_in_order_and_a_refused_one_carries_its_error(command, table, tiny):
    records = lines(command("predict", table, "--format", "jsonl", "--model", tiny))
    assert [record["id"] for record in records] == [row["id"] for row in ROWS]
    assert [record.get("error", {}).get("code") for record in records] == [None, "too_short", None, None, None]


def test_by_author_pools_an_authors_texts_and_no_others(command, table, tiny, tiny_scorer):
    first, refused, plans, second, diary = lines(
        command("predict", table, "--by-author", "--format", "jsonl", "--model", tiny)
    )
    pooled = tiny_scorer.score([Entry(ESSAY, {"age": 22}), Entry(DIARY, {})])
    assert first["scores"] == second["scores"] == pooled["scores"] != diary["scores"] != plans["scores"]
    assert refused["status"] == "failed"


def test_csv_keeps_ids_and_makes_no_formula(command, table, tiny, tiny_scorer, tmp_path):
    command("predict", table, "--output", tmp_path / "out.csv", "--model", tiny)
    rows = list(csv.DictReader(io.StringIO((tmp_path / "out.csv").read_text())))
    assert [row["id"] for row in rows[:2]] == ["007", "'=1+1"]
    assert (rows[1]["error"], rows[1]["openness"]) == ("too_short", "")
    assert float(rows[2]["openness"]) == tiny_scorer.score([Entry(PLANS, {})])["scores"]["openness"]["score"]


def test_the_table_shows_scores_with_their_ranges(command, table, tiny, tiny_scorer):
    score = tiny_scorer.score([Entry(PLANS, {})])["scores"]["openness"]
    for output in (command("predict", table, "--model", tiny), command("predict", "--text", PLANS, "--model", tiny)):
        assert f"{score['score']:.2f}" in output
        assert f"{score['low']:.1f} to {score['high']:.1f}" in output


def test_the_shared_task_files_have_every_row_in_the_official_order(command, table, scorer, tmp_path, caplog):
    command("predict", table, "--format", "wassa", "--output", tmp_path / "out")
    with zipfile.ZipFile(tmp_path / "out" / "predictions.zip") as archive:
        assert archive.namelist() == ["predictions_PER.tsv", "predictions_IRI.tsv"]
        per, iri = (archive.read(name).decode().splitlines() for name in archive.namelist())
    rows = [[float(cell) for cell in f"{one}\t{other}".split("\t")] for one, other in zip(per, iri, strict=True)]
    order = ["conscientiousness", "openness", "extraversion", "agreeableness", "stability"]
    order += ["perspective_taking", "personal_distress", "fantasy", "empathic_concern"]
    scores = scorer.score([Entry(PLANS, {})])["scores"]
    assert len(rows) == len(ROWS)
    assert rows[1] == [round(scorer.manifest.traits[trait].mean, 3) for trait in order]
    assert rows[2] == [scores[trait]["score"] for trait in order]
    assert "line 3 was refused" in caplog.text


def test_it_fails_when_nothing_can_be_scored(command, tiny):
    with pytest.raises(CommandError, match="at least 20 words"):
        command("predict", "--text", "Hello there.", "--model", tiny)


def test_the_input_is_never_overwritten(command, table):
    with pytest.raises(CommandError, match="overwrite"):
        command("predict", table, "--output", table)


def test_a_rows_scores_depend_neither_on_the_other_rows_nor_on_the_number_of_threads(command, scorer):
    scored = lines(command("predict", EXAMPLE, "--format", "jsonl"))
    for record, line in list(zip(read_records(EXAMPLE), scored, strict=True))[::7]:
        assert (
            line.items() >= scorer.score([validate(record.text, record.demographics, scorer.manifest.fields)]).items()
        )


def test_rows_are_scored_as_they_come(tiny):
    endless = (Record(str(number), ESSAY, "") for number in itertools.count())
    first = itertools.islice(Predictor(Bundle.open(tiny), 500, Options()).predict(endless), 30)
    assert [prediction.record.id for prediction in first] == [str(number) for number in range(30)]


def test_the_effect_of_demographics_is_a_column_on_request(command, table, tiny, tiny_scorer):
    output = command("predict", table, "--format", "csv", "--demographic-effect", "--model", tiny)
    expected = tiny_scorer.score([Entry(ESSAY, {"age": 22})], contrast=True)["demographic_effect"]["stability"]
    assert float(next(csv.DictReader(io.StringIO(output)))["stability_demographic_effect"]) == expected < -0.5


def test_standard_input_is_a_table_or_a_text(table, tiny, command):
    def piped(content, *arguments):
        return lines(run("predict", *arguments, "--format", "jsonl", "--model", tiny, stdin=content).stdout)

    assert [record["id"] for record in piped(table.read_text(), "-")] == [row["id"] for row in ROWS]
    assert [record["id"] for record in piped("\n".join(map(json.dumps, ROWS)))] == [row["id"] for row in ROWS]
    assert [record["status"] for record in piped(f"Essay\n\n{ESSAY}\n{DIARY}")] == ["done"]
