import re
from random import Random

import numpy as np
import pytest
from django.core.management import CommandError
from safetensors.numpy import load_file

from inkling.core.paths import EXAMPLE
from inkling.core.validation import Entry
from inkling.engines.cpu import cpu_scorer
from inkling.engines.network import TorchEngine
from inkling.evaluation.stored import CrossValidation
from inkling.scoring.bundle import Bundle
from inkling.scoring.scorer import EnsembleScorer
from inkling.training import adapter_tuning, optimise
from inkling.training.corpora import Author, load_corpora
from inkling.training.folds import assign_folds
from inkling.training.members import EnsembleTrainer
from inkling.training.recipe import load_recipe
from inkling.training.trainer import Training
from inkling.training.tuning_setup import TuningSetup
from inkling.training.work import Work
from tests import made_up


def stored_r(bundle, pooled, prompted):
    validation = CrossValidation.model_validate_json((bundle / "figures.json").read_text())
    setting = next(each for each in validation.settings if (each.pooled, each.prompted) == (pooled, prompted))
    return {trait: each.correlation.r for trait, each in setting.figures.traits.items()}


def r_on(scorer, rows, trait, label):
    scores = [scorer.score([Entry(row["text"], {})])["scores"][trait]["score"] for row in rows]
    return np.corrcoef(scores, [label(row) for row in rows])[0, 1]


def test_a_tiny_deberta_learns_a_planted_signal(tiny_scorer):
    assert [member.kind for member in tiny_scorer.manifest.members] == ["deberta"] * 3
    assert r_on(tiny_scorer, made_up.planted(40, seed=2), "openness", lambda row: row["openness"]) > 0.7


def test_cross_validation_finds_the_signals_and_nothing_in_noise(tiny):
    text_only, prompted = stored_r(tiny, True, False), stored_r(tiny, True, True)
    assert text_only["openness"] > 0.8
    assert text_only["stability"] < 0.25 < 0.8 < prompted["stability"]
    assert max(text_only["extraversion"], prompted["extraversion"]) < 0.35  # chance, among 120 authors


def test_the_bundle_declares_only_what_it_was_trained_on(tiny_scorer):
    assert list(tiny_scorer.manifest.traits) == ["openness", "extraversion", "stability"]
    assert tiny_scorer.manifest.fields == ["gender", "age"]


def test_each_member_has_its_own_tuned_weights(tiny):
    ups = [load_file(tiny / f"member-{n}" / "adapters.safetensors")["0.value.up"] for n in (1, 2, 3)]
    assert all(up.any() for up in ups)
    assert len({up.tobytes() for up in ups}) == 3


def test_a_stopped_run_resumes_to_the_same_bundle(planted, tiny, tmp_path, command, monkeypatch):
    arguments = ["train", planted / "data.csv", "--recipe", planted / "tiny.toml", "--output", tmp_path / "bundle"]
    loss, steps = TuningSetup.loss, []

    def counted(*inputs):
        steps.append(inputs[-1])
        if len(steps) == 25:  # part of the way through the second member
            raise KeyboardInterrupt
        return loss(*inputs)

    monkeypatch.setattr(TuningSetup, "loss", counted)
    monkeypatch.setattr(optimise, "_CHECKPOINT_SECONDS", 0)
    with pytest.raises(CommandError, match="Interrupted"):
        command(*arguments)
    assert not (tmp_path / "bundle").exists()

    command(*arguments)
    assert [example.passages for example in steps[25]] == [example.passages for example in steps[24]]
    assert Bundle.open(tmp_path / "bundle").version == Bundle.open(tiny).version
    assert [path.name for path in tmp_path.iterdir()] == ["bundle"]


def trainer_for(planted, work):
    recipe = load_recipe(str(planted / "tiny.toml"))
    return EnsembleTrainer(load_corpora([planted / "data.csv"], None, recipe), recipe, Work(work))


def test_fine_tuning_lowers_the_training_error(planted, tmp_path, monkeypatch):
    gains = []

    def measured(parameters, steps, loss, rates, *others):
        before = sum(loss(step).item() for step in steps)
        adapters_only = {name: rate * name.endswith(("up", "down")) for name, rate in rates.items()}
        optimise.descend(parameters, steps, loss, adapters_only, *others)
        gains.append(before - sum(loss(step).item() for step in steps))

    monkeypatch.setattr(adapter_tuning, "descend", measured)
    trainer = trainer_for(planted, tmp_path)
    trainer.fit(trainer.members[0], Training.on(trainer.authors))
    assert len(gains) == 3
    assert min(gains) > 0


def test_training_scores_a_text_as_the_scorer_does(planted, tiny, tmp_path):
    trainer, bundle = trainer_for(planted, tmp_path), Bundle.open(tiny)
    view = next(view for view in trainer.views if view.extent == "author" and view.demographics)
    entries = [Entry(text, view.demographics) for text in view.author.texts]
    result = EnsembleScorer(bundle, TorchEngine(bundle)).score(entries)
    expected, _ = trainer.logits(trainer.members[0], Training.on(trainer.authors), [view])
    assert list(result["members"][0]["logits"].values()) == pytest.approx(expected[0], abs=0.002)


def test_each_corpus_keeps_its_own_signal(planted, backbone, tmp_path, command):
    yes_no = made_up.write_csv(tmp_path / "letters.csv", made_up.planted_yes_no(90, seed=3))
    recipe = made_up.write_recipe(tmp_path / "two.toml", backbone, "members = 1\nscales.stability = [0, 10]")
    command("train", planted / "data.csv", yes_no, "--recipe", recipe, "--output", tmp_path / "bundle")
    scorer = cpu_scorer(Bundle.open(tmp_path / "bundle"))
    assert r_on(scorer, made_up.planted(20, seed=4), "openness", lambda row: row["openness"]) > 0.6
    assert r_on(scorer, made_up.planted_yes_no(60, seed=5), "openness", lambda row: row["cOPN"] == "y") > 0.6
    assert scorer.manifest.traits["stability"].high == 10

    card = (tmp_path / "bundle" / "README.md").read_text()
    (tmp_path / "again.toml").write_text(re.search(r"```toml\n(.*)```", card, re.DOTALL)[1])
    assert load_recipe(str(tmp_path / "again.toml")) == load_recipe(str(recipe))


def test_authors_with_a_name_or_a_text_in_common_share_a_fold():
    random = Random(0)
    authors = [Author(("author", str(n)), 0, [made_up.text(random, 0.5)], {}, {}) for n in range(30)]
    copiers = [Author(("row", str(n)), 0, author.texts, {}, {}) for n, author in enumerate(authors)]
    namesakes = [Author(author.key, 0, [made_up.text(random, 0.5)], {}, {}) for author in authors]
    fold_of = assign_folds(authors + copiers + namesakes, 5, seed=0)
    assert all(fold_of[a] == fold_of[b] == fold_of[c] for a, b, c in zip(authors, copiers, namesakes, strict=True))
    assert np.bincount([fold_of[author] for author in authors]).tolist() == [6] * 5


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda rows: rows[:30], "10 usable authors"),
        (lambda rows: [{**row, "openness": 4} for row in rows], "same openness"),
        (lambda rows: [{**row, "openness": 40} for row in rows], "outside the scale 1 to 7"),
        (lambda rows: [{**row, "openness": "high"} for row in rows], "line 2: openness is neither"),
        (lambda rows: [{"text": row["text"]} for row in rows], "has no labels"),
    ],
)
def test_unusable_data_is_refused_before_any_work(tmp_path, command, change, cause):
    data = made_up.write_csv(tmp_path / "data.csv", change(made_up.planted(30, seed=0)))
    with pytest.raises(CommandError, match=cause):
        command("train", data, "--output", tmp_path / "bundle")
    assert list(tmp_path.iterdir()) == [data]


@pytest.mark.parametrize(
    ("line", "cause"),
    [("epoch = 3", "epoch: Extra"), ("folds = 1", "folds"), ("[", "TOML"), ("extends = 'x'", "not one of")],
)
def test_a_bad_recipe_names_its_fault(tmp_path, command, line, cause):
    (tmp_path / "bad.toml").write_text(line)
    with pytest.raises(CommandError, match=cause):
        command("train", "data.csv", "--recipe", tmp_path / "bad.toml", "--output", tmp_path / "bundle")


def test_an_existing_bundle_is_never_overwritten(planted, tiny, command):
    with pytest.raises(CommandError, match="already exists"):
        command("train", planted / "data.csv", "--output", tiny)


def test_the_paper_recipe_tunes_every_weight_and_is_scored_as_whole_checkpoints(planted, backbone, tmp_path, command):
    recipe = tmp_path / "small.toml"
    recipe.write_text(
        f"extends = 'paper'\nbackbone = '{backbone}'\nepochs = 2\nfolds = 2\nlearning_rate = 5e-3\nmembers = 1"
    )
    command("train", planted / "data.csv", "--recipe", recipe, "--output", tmp_path / "bundle")
    scorer = cpu_scorer(Bundle.open(tmp_path / "bundle"))
    assert r_on(scorer, made_up.planted(20, seed=2), "openness", lambda row: row["openness"]) > 0.6

    tuned = load_file(tmp_path / "bundle" / "member-1" / "model.safetensors")
    assert not any(np.array_equal(tuned[name], weight) for name, weight in made_up.tiny_model().state_dict().items())


def test_the_example_file_trains_and_its_card_reports_groups_and_fields(backbone, tmp_path, command):
    recipe = made_up.write_recipe(tmp_path / "tiny.toml", backbone, "members = 1")
    command("train", EXAMPLE, "--recipe", recipe, "--output", tmp_path / "bundle")
    card = (tmp_path / "bundle" / "README.md").read_text()
    assert all(words in card for words in ("hiring", "| gender: female ", "| age: 25 to 55 ", "| race: White to "))
    assert "income: 20,000" not in card


def test_the_card_shows_the_planted_effect_of_age(tiny):
    row = next(line for line in (tiny / "README.md").read_text().splitlines() if "age: 25 to 55" in line)
    openness, _, stability = map(float, row.split("|")[2:5])
    assert abs(openness) < 0.3
    assert stability == pytest.approx(30 / 13, abs=0.7)
