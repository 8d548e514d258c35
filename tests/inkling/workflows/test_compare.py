import json
from random import Random

import pytest
from django.core.management.base import CommandError

from inkling.training.recipe import load_recipe
from inkling.workflows.comparison import runs
from inkling.workflows.comparison.dataset import Dataset
from tests import made_up
from tests.made_up import write_csv
from tests.support import CORPORA, require, run

METHODS = ["cues", "cnn", "probe", "behaviour"]


@pytest.fixture
def compare(command, backbone, tmp_path, monkeypatch):
    """Run `compare` with every method in this process, which spares each one its imports."""
    monkeypatch.setattr(runs, "run_in_subprocess", runs._timed_run)
    made_up.write_recipe(tmp_path / "ensemble.toml", backbone, "members = 1").write_text(
        (tmp_path / "ensemble.toml").read_text().replace("epochs = 2", "epochs = 0")
    )
    monkeypatch.chdir(tmp_path)

    def call(data, methods, *options):
        table = write_csv(tmp_path / "data.csv", data) if isinstance(data, list) else data
        names = [made_up.write_method(tmp_path, m, backbone).name if m in METHODS else str(m) for m in methods]
        by_method = json.loads(
            command("compare", table, "--methods", ",".join(names), "--format", "json", "--folds", 3, *options)
        )
        return {name.removesuffix(".toml"): reported for name, reported in by_method.items()}

    return call


def test_the_command_prints_tables_and_writes_a_report_with_the_tree(tmp_path, page):
    table = write_csv(tmp_path / "<i>.csv", made_up.planted_posts(90, 1))
    done = run("compare", table, "--methods", "behaviour", "--classes", "bands", "--folds", 3, cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    (row,) = [line for line in done.stdout.splitlines() if "behaviour minus baseline" in line]
    assert float(row.split("|")[2].split("%")[0]) > 20
    assert " MB" in done.stdout
    page.set_content((tmp_path / "inkling-comparison.html").read_text())
    assert "<i>.csv" in page.get_by_role("heading", level=1).inner_text()
    assert page.evaluate("[...document.images].map((image) => image.naturalWidth > 0)") == [True] * 4


def test_every_method_finds_a_planted_signal_in_classes(compare):
    rows = [
        row | {"age": 20 + 30 * (row["cOPN"] == "y") + n % 40} for n, row in enumerate(made_up.planted_yes_no(150, 1))
    ]
    by_method = compare(rows, METHODS)
    assert list(by_method) == [*METHODS, "baseline"]
    for name in METHODS:
        reported = by_method[name]
        assert reported["mean"] == reported["traits"]["openness"]
        assert reported["mean"].keys() == {"pearson", "accuracy", "precision", "recall", "f1", "mae", "rmse", "r2"}
        low, high = reported["intervals"]["mean"]["accuracy"]
        assert 0.55 < low < reported["mean"]["accuracy"] < high
        assert reported["differences"]["baseline"]["intervals"]["accuracy"][0] > 0


def test_with_shuffled_labels_every_method_is_at_chance(compare):
    """Each author has a signature, so a method that saw an author on both sides of a split would score high."""
    by_method = compare(made_up.planted(150, 3), [*METHODS, "ensemble.toml"], "--shuffle")
    assert len(by_method) == 6
    for reported in by_method.values():
        assert abs(reported["mean"]["pearson"]) < 0.14  # three standard errors, for 150 authors and three traits
        assert abs(reported["mean"]["accuracy"] - 0.5) < 0.08
        assert reported["mean"]["r2"] < 0.02


def test_pooling_an_authors_texts_helps(compare):
    rows = made_up.planted(45, 1)
    alone, pooled = (
        compare(rows, ["cues"], *options)["cues"]["traits"]["openness"] for options in ([], ["--by-author"])
    )
    assert pooled["pearson"] > alone["pearson"] > 0.5


def test_a_bundle_that_has_seen_the_authors_says_so(compare, planted, tiny, tmp_path):
    reported = compare(made_up.planted(30, 1) + made_up.planted(10, 2), [tiny])[str(tiny)]
    assert (reported["seen_authors"], "TRAINED ON 30" in reported["remarks"][1]) == (30, True)
    assert "(has seen authors)" in (tmp_path / "inkling-comparison.html").read_text()
    assert compare(made_up.planted(30, 2), [tiny])[str(tiny)]["seen_authors"] == 0


def test_mbti_types_are_four_labels_that_the_text_may_not_give_away(compare, command, tmp_path):
    random = Random(0)
    types = ["".join(map(random.choice, ["EI", "NS", "TF", "JP"])) for _ in range(60)]
    rows = [
        {"type": t, "posts": f"As an {t}|||{made_up.text(random, 0.9 if 'N' in t else 0.1)} {t.lower()}s"}
        for t in types
    ]
    traits = compare(rows, ["cues"])["cues"]["traits"]
    assert list(traits) == ["mbti_extraversion", "mbti_intuition", "mbti_thinking", "mbti_judging"]
    assert traits["mbti_intuition"]["accuracy"] > 0.9
    dataset = Dataset.load([tmp_path / "data.csv"], None, load_recipe("cues"), by_author=False)
    assert [author.labels["mbti_intuition"] for author in dataset.row_authors] == ["N" in letters for letters in types]
    assert not any(
        letters.lower() in author.texts[0].lower() for letters, author in zip(types, dataset.row_authors, strict=True)
    )
    with pytest.raises(CommandError, match="only `compare`"):
        command("train", tmp_path / "data.csv", "--output", tmp_path / "bundle")


def test_friends_is_split_by_character_whatever_the_spelling():
    require(CORPORA.is_dir(), "the corpora are not in ../shared/data")
    dataset = Dataset.load(
        [CORPORA / "friends" / "friends-personality.csv"], None, load_recipe("cues"), by_author=False
    )
    ross = [author for author in dataset.row_authors if author.key == ("author", "ross")]
    assert (len(ross), len({dataset.fold_of[scene] for scene in ross})) == (90, 1)
    assert len({scene.labels["openness"] for scene in ross}) == 2  # each scene keeps its own labels
    assert not any("<b" in author.texts[0] for author in dataset.row_authors)


def test_behaviour_runs_on_wassas_authors(compare):
    require(CORPORA.is_dir(), "the corpora are not in ../shared/data")
    dev, gold = (next(CORPORA.glob(f"wassa2022/{name}_dev_*")) for name in ("messages", "goldstandard"))
    reported = compare(dev, ["behaviour"], "--gold", gold, "--classes", "extremes")["behaviour"]
    assert (len(reported["traits"]), len(reported["top_features"])) == (9, 9)
    assert not any("columns" in remark for remark in reported["remarks"])


def test_a_fault_is_named_before_anything_runs(compare):
    with pytest.raises(CommandError, match="cuse is neither"):
        compare(made_up.planted(20, 1), ["cues", "cuse"])
    with pytest.raises(CommandError, match="overwrite"):
        compare(made_up.planted(20, 1), ["cues"], "--output", "data.csv")
