"""Tests the other methods, both in parts and through the commands that take any bundle."""

import csv
import io
import json
import struct
import sys
from datetime import datetime
from typing import get_args

import numpy as np
import pytest
from django.core.management.base import CommandError
from hypothesis import given
from hypothesis import strategies as st
from sklearn import ensemble

from inkling.core.errors import InklingError
from inkling.methods import cache, catalogue, fitted, learners, lexicons, posts, style, unusual
from inkling.methods.cues import Cues
from inkling.methods.method import TrainingSet, word_windower
from inkling.methods.vectors import Vectors
from inkling.scoring.bundle import MethodName
from inkling.training.recipe import load_recipe
from tests import made_up
from tests.made_up import DIARY, ESSAY, PLANS, write_csv
from tests.sites import Site
from tests.support import ask, run


def predicted(command, table, bundle):
    return list(csv.DictReader(io.StringIO(command("predict", table, "--model", bundle, "--format", "csv"))))


def correlation(rows, truth, trait):
    return np.corrcoef([float(row[trait]) for row in rows], [row[trait] for row in truth])[0, 1]


@pytest.mark.parametrize("method", ["cues", "cnn", "probe"])
def test_a_methods_bundle_is_trained_evaluated_and_served_like_any_other(method, command, backbone, tmp_path):
    data, unseen = write_csv(tmp_path / "a.csv", made_up.planted(60, seed=1)), made_up.planted(20, seed=2)
    bundle, table = tmp_path / "bundle", write_csv(tmp_path / "b.csv", unseen)
    command("train", data, "--recipe", made_up.write_method(tmp_path, method, backbone), "--output", bundle)
    assert {path.suffix for path in bundle.rglob("*.*")} == {".json", ".md", ".safetensors", ".txt"}
    rows = predicted(command, table, bundle)
    assert correlation(rows, unseen, "openness") > 0.6
    assert "trained on their authors" in command("evaluate", data, "--model", bundle, "--output", tmp_path / "r")
    assert "60 rows by 20 authors" in command("evaluate", table, "--model", bundle, "--output", tmp_path / "r")
    with Site(tmp_path, bundle) as site, site.socket() as socket:
        result = ask(socket, unseen[0]["text"], age=30)["result"]
        assert result["scores"]["openness"]["score"] == pytest.approx(float(rows[0]["openness"]), abs=2e-3)
        assert ask(socket, made_up.long_text(600))["result"]["explanation"] is None
        assert [site.http(path)[0] for path in (f"/results/{result['id']}/", "/model/", "/api/v1/model")] == [200] * 3

    (bundle / method / "weights.safetensors").write_bytes(b"")
    with pytest.raises(CommandError, match="damaged"):
        predicted(command, table, bundle)


@pytest.mark.parametrize("bands", ["three", "extremes"])
def test_behaviour_recovers_planted_rules(bands, command, backbone, tmp_path):
    recipe, bundle = made_up.write_method(tmp_path, "behaviour", backbone, f'bands = "{bands}"'), tmp_path / "bundle"
    command(
        "train", write_csv(tmp_path / "a.csv", made_up.planted_posts(150, 1)), "--recipe", recipe, "--output", bundle
    )
    card = (bundle / "README.md").read_text()
    assert "**extraversion**: friends." in card
    assert "**stability**: share of posts in the night." in card
    assert "friends" in (bundle / "tree-extraversion.svg").read_text()
    assert json.loads((bundle / "manifest.json").read_text())["columns"] == ["author", "time", "friends", "town"]
    if bands == "extremes":
        return
    limits = sorted(float(line.split()[-1]) for line in card.splitlines() if "friends <=" in line)
    assert limits == pytest.approx([200, 800], abs=25)

    unseen = made_up.planted_posts(40, 2)
    rows = predicted(command, table := write_csv(tmp_path / "b.csv", unseen), bundle)
    assert min(correlation(rows, unseen, trait) for trait in ("extraversion", "stability")) > 0.9
    assert "by 40 authors" in command("evaluate", table, "--model", bundle, "--output", tmp_path / "r")
    faulty = [unseen[0], unseen[0] | {"time": "3/4/26"}, unseen[0] | {"Friends": "many"}]
    errors = [row["error"] for row in predicted(command, write_csv(table, faulty), bundle)]
    assert errors == ["", "invalid_time", "invalid_profile"]
    with pytest.raises(CommandError, match="needs the columns: time, friends, town"):
        command("predict", "--text", ESSAY, "--model", bundle)
    assert (
        "also needs: author, time" in run("serve", "--port", 0, INKLING_DATA_DIR=tmp_path, INKLING_MODEL=bundle).stderr
    )


@pytest.mark.parametrize("learner", ["ridge", "logistic", "svm", "adaboost", "forest", "tree"])
def test_every_learner_takes_scales_and_classes_and_shrinks_what_it_cannot_tell(learner):
    random = np.random.default_rng(0)
    features = random.normal(size=(400, 4)).astype(np.float32)
    targets = np.c_[features[:, 0], np.where(features[:, 1] > 0, 0.8, -0.8), random.normal(size=400)]
    recipe = load_recipe("cues").model_copy(update={"learner": learner})
    models = learners.learn(
        features[:200], TrainingSet([], targets[:200], [False, True, False], np.arange(200), recipe)
    )
    scale, yes, noise = (fitted.predict(model, features[200:]) for model in fitted.unpack(models))
    assert np.mean((scale - targets[200:, 0]) ** 2) < 0.35
    assert np.mean((yes > 0) == (targets[200:, 1] > 0)) > 0.9
    assert noise.std() < 0.25


def test_a_forest_as_arrays_answers_as_the_library_does():
    features = np.random.default_rng(0).normal(size=(80, 3)).astype(np.float32)
    forest = ensemble.RandomForestRegressor(5, random_state=0)
    arrays = learners._fit_and_export(forest, False, features[:40], features[:40].sum(axis=1))
    assert fitted.predict(arrays, features) == pytest.approx(forest.predict(features))


def test_the_cues_are_counted_as_defined():
    (window,) = word_windower(192).cut("I walked to the house because Im not sure!! Oh maybe :)")
    cues = Cues({"lexicon": {"own motion": ["walk*"]}}, {}).measure(window)
    counts = {name: round(rate * 11 / 100) for name, rate in cues.items()}
    once = ["own motion", "'the'", "Negations", "Tentative words", "past tense", "relation of cause", "Emoticons"]
    assert [counts[name] for name in [*once, "Repeated punctuation", "Long words"]] == [1] * 9
    assert (counts["I, me, my"], cues["type/token ratio"]) == (2, 1)
    formal = cues["nouns"] + cues["adjectives"] + cues["Prepositions"] + cues["Articles"]
    informal = cues["pronouns"] + cues["verbs"] + cues["adverbs"] + cues["Fillers and interjections"]
    assert cues["formality (F)"] == pytest.approx((formal - informal + 100) / 2)


@given(st.text(min_size=1))
def test_any_text_has_finite_cues(text):
    cues = Cues({"lexicon": {}}, {})
    assert all(
        np.isfinite(cues.read(window)).all()
        for window in word_windower(16).cut(f"a {text}".encode(errors="ignore").decode())
    )


def test_cached_features_are_read_again_only_by_a_new_version_of_the_method(tmp_path, monkeypatch):
    monkeypatch.setenv("INKLING_CACHE_DIR", str(tmp_path))
    method, windows = Cues({"lexicon": {}}, {}), word_windower(192).cut(DIARY)
    cached = cache.features(method, "identity", windows)
    monkeypatch.setattr(Cues, "read", lambda *_: np.zeros(1))
    assert np.array_equal(cache.features(method, "identity", windows), cached)
    monkeypatch.setattr(Cues, "version", Cues.version + 1)
    assert cache.features(method, "identity", windows).shape == (len(windows), 1)


def test_features_are_computed_once(command, backbone, tmp_path, monkeypatch):
    data, recipe = (
        write_csv(tmp_path / "a.csv", made_up.planted(20, 5)),
        made_up.write_method(tmp_path, "cues", backbone),
    )
    command("train", data, "--recipe", recipe, "--output", tmp_path / "first")
    monkeypatch.setattr(Cues, "read", lambda *_: pytest.fail("it read a window again"))
    command("train", data, "--recipe", recipe, "--output", tmp_path / "second")
    assert (tmp_path / "first" / "manifest.json").read_text() == (tmp_path / "second" / "manifest.json").read_text()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_users_own_lexicons_are_read(tmp_path, encoding):
    liwc = "%\r\n1\tposemo (Positive)\r\n2\tleisure\r\n%\r\n"
    liwc += "happ*\t1\r\n\r\nCafé\t2\t1\r\nlike\t(02 134)125/464\t1\r\nkind of\t2\r\n"
    (tmp_path / "own.dic").write_text(liwc, encoding, newline="")
    (tmp_path / "nrc.txt").write_text("A notice, 2011\n\nabandon\tfear\t1\nabandon\tjoy\t0\n", encoding)
    lexicon = lexicons.user_lexicon([str(tmp_path / name) for name in ("own.dic", "nrc.txt")])
    assert lexicon == {"posemo": ["happ*", "café", "like"], "leisure": ["café"], "fear": ["abandon"]}
    assert style.Matcher(lexicon).find(["happy", "happ", "hap"]) == {"posemo": {"happy": 1, "happ": 1}}
    (tmp_path / "nrc.txt").write_text(ESSAY, encoding)
    with pytest.raises(InklingError, match="neither a LIWC"):
        lexicons.read_lexicon(tmp_path / "nrc.txt")


@pytest.mark.parametrize("name", ["vectors.txt", "vectors.bin"])
def test_a_word2vec_file_widens_categories(tmp_path, name):
    table = {"glad": (1, 0.1, 0), "happy": (1, 0, 0), "chair": (0, 1, 0), "New_York": (1, 0, 0), "rain": (0, 0, 1)}
    lines = [
        f"{word} ".encode() + (struct.pack("<3f", *vector) if "bin" in name else " ".join(map(str, vector)).encode())
        for word, vector in table.items()
    ]
    (tmp_path / name).write_bytes(b"\n".join([b"5 3", *lines, b""]))
    recipe = load_recipe("cues").model_copy(update={"vectors": str(tmp_path / name)})
    assert Vectors.of(recipe).widen({"joy": ["happy", "mirth*"]}, 3) == {"joy": ["glad", "happy", "mirth*"]}
    (tmp_path / name).write_text(ESSAY)
    with pytest.raises(InklingError, match="not in word2vec's"):
        Vectors.of(recipe)


def test_an_emotion_lasts_from_the_first_post_of_its_run():
    days = {1: "anger", 3: "joy", 4: "", 8: "joy"}
    features = posts.timing_features(
        [(datetime(2026, 3, day, 1), emotion) for day, emotion in days.items()], datetime(2026, 3, 10, 1)
    )
    expected = {
        "days that the latest emotion has lasted": 5,
        "days since the last post": 2,
        "share of posts in the night": 1,
    }
    assert features.items() >= expected.items()


@given(st.datetimes(datetime(1990, 1, 1), datetime(2100, 1, 1)).map(lambda time: time.replace(microsecond=0, fold=0)))
def test_a_time_is_read_in_each_form(time):
    seconds = (time - datetime(1970, 1, 1)).total_seconds()
    forms = ["%Y-%m-%d %H:%M:%S", "%Y-%m-%dT%H:%M:%S+09:00", "%Y/%m/%d %H:%M:%S", "%d.%m.%Y %H:%M:%S", "%b %d, %Y %r"]
    cells = [*map(time.strftime, forms), f"{seconds:.0f}", str(25569 + seconds / 86400)]
    assert {posts.parse_time(cell, "") for cell in cells} == {time}
    with pytest.raises(InklingError, match="time_format"):
        posts.parse_time(time.strftime("%d/%m/%Y"), "")


def test_the_catalogue_has_every_method_that_a_recipe_may_name():
    assert {"ensemble", *catalogue._METHODS} == set(get_args(MethodName))


def test_a_method_without_its_extra_says_what_to_install(command, tmp_path, monkeypatch):
    monkeypatch.delitem(sys.modules, "inkling.methods.cues")
    monkeypatch.setitem(sys.modules, "textblob.en", None)
    with pytest.raises(CommandError, match=r"requirements-research\.txt"):
        command("compare", tmp_path / "a.csv", "--methods", "cues")


def test_the_unusual_cues_come_with_their_words():
    first = unusual.most_unusual(
        f"{PLANS} Maybe, perhaps, I guess it might possibly rain, or maybe not, I suppose, maybe."
    )[0]
    assert (first.name, first.distance > 0, first.words[0]) == ("Tentative words", True, ("maybe", 3))
    assert unusual.reference().keys() == style.count(DIARY)[1].keys()


def test_a_reference_tells_chance_from_real_differences():
    random = np.random.default_rng(0)

    def spread(shares):
        texts = [" ".join(np.where(random.random(300) < share, "the", "cat")) for share in shares]
        return unusual.measure_reference(texts)["Articles"]

    assert spread([0.1] * 200) == pytest.approx((0.1, 0), abs=0.003)
    assert spread([0.04, 0.16] * 100)[1] == pytest.approx(0.01, abs=0.002)
