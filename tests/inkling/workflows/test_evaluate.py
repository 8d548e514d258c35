import re

import numpy as np
import pytest

from inkling.core.paths import SHIPPED
from inkling.core.validation import Entry
from inkling.evaluation.stored import CrossValidation
from tests import made_up
from tests.support import CORPORA, require

WASSA = CORPORA / "wassa2022"


@pytest.fixture(autouse=True)
def _reports_go_elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def r_of(output, trait):
    return float(re.search(rf"\| {trait} +\| (\S+)", output)[1])


def test_r_is_that_of_the_scores_and_a_gold_file_gives_the_same(command, tiny, tiny_scorer, tmp_path):
    rows = [{name: row[name] for name in ("author", "text", "openness")} for row in made_up.planted(15, seed=7)]
    output = command("evaluate", made_up.write_csv(tmp_path / "all.csv", rows), "--model", tiny)
    scores = [tiny_scorer.score([Entry.cleaned(row["text"], {})])["scores"]["openness"]["score"] for row in rows]
    assert r_of(output, "openness") == pytest.approx(np.corrcoef(scores, [r["openness"] for r in rows])[0, 1], abs=1e-3)

    gold = made_up.write_csv(tmp_path / "gold.csv", [{"openness": row.pop("openness")} for row in rows])
    assert command("evaluate", made_up.write_csv(tmp_path / "x.csv", rows), "--gold", gold, "--model", tiny) == output


def test_an_author_with_one_training_text_is_left_out_whole(command, tiny, tmp_path):
    rows = made_up.planted(10, seed=8)
    rows[0]["text"] = made_up.planted(120, seed=1)[0]["text"]
    output = command("evaluate", made_up.write_csv(tmp_path / "mixed.csv", rows), "--model", tiny)
    assert "cannot be judged on 3 of these 30 rows" in output
    assert "27 rows by 9 authors" in output


def test_the_shipped_model_gives_out_of_fold_figures_for_its_training_data(command):
    require(WASSA.is_dir(), "the WASSA 2022 corpus is not in ../shared/data")
    dev, gold = WASSA / "messages_dev_features_ready_for_WS_2022.tsv", WASSA / "goldstandard_dev_2022.tsv"
    output = command("evaluate", dev, "--gold", gold)
    assert "cannot be judged on 270 of these 270 rows" in output
    assert "out-of-fold figures for this file" in output
    assert output.count("270 rows by 54 authors") == 2


def test_the_shipped_models_cross_validated_r_is_clearly_above_zero():
    settings = CrossValidation.model_validate_json((SHIPPED / "figures.json").read_text()).settings
    assert len({setting.corpus for setting in settings}) == 5
    assert all(track.low > 0 for setting in settings for track in setting.figures.tracks.values())


def test_the_shipped_models_ranges_hold_about_four_in_five_on_every_corpus_with_real_scores():
    settings = CrossValidation.model_validate_json((SHIPPED / "figures.json").read_text()).settings
    with_scores = [setting for setting in settings if setting.corpus != "Essays"]
    coverages = [trait.coverage for setting in with_scores for trait in setting.figures.traits.values()]
    assert len(coverages) == 4 * (9 + 3 * 5)
    assert all(0.76 <= coverage <= 0.84 for coverage in coverages)
    assert all(0.77 <= setting.figures.mean("coverage") <= 0.83 for setting in with_scores)


def test_a_part_of_the_training_data_gets_the_stored_figures_never_new_ones(command, tiny, tmp_path):
    part = made_up.write_csv(tmp_path / "part.csv", made_up.planted(120, seed=1)[:30])
    output = command("evaluate", part, "--model", tiny)
    assert "for all of its training data" in output
    assert "30 rows by" not in output


def test_the_report_is_one_file_with_the_figures_and_plots(command, tiny, tmp_path):
    rows = [{**row, "stability": "y" if row["age"] > 40 else "n"} for row in made_up.planted(15, seed=7)]
    output = command("evaluate", made_up.write_csv(tmp_path / "a&b.csv", rows), "--model", tiny)
    report = (tmp_path / "inkling-report.html").read_text()
    assert f"<td>{r_of(output, 'openness'):.3f}</td>" in report
    assert all(words in report for words in ("a&amp;b.csv", "accuracy", "its width"))
    assert re.findall(r'(?:src|href)="(\w+):', report) == ["data", "data"]
