"""Ratings, and the encoder that learns from them."""

import json
from dataclasses import replace
from random import Random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from inkling.core.cleaning import clean
from inkling.core.traits import TRAITS
from inkling.core.validation import Entry
from inkling.engines.network import TorchEngine
from inkling.scoring.bundle import Bundle
from inkling.scoring.scorer import EnsembleScorer
from inkling.training import published, ratings, shipped_encoder
from inkling.training.corpora import Author, load_corpora
from inkling.training.crossvalidation import cross_validate, final_training, leave_corpora_out
from inkling.training.examples import Examples
from inkling.training.folds import assign_folds
from inkling.training.members import EnsembleTrainer
from inkling.training.recipe import load_recipe
from inkling.training.work import Work
from tests import made_up

RECIPE = """
encoder = "ratings"
encoder_layers = 2
encoder_rate = 3e-3
tuning_folds = 2
member_authors = 8
members = 2
"""
OPENINGS = {"letters": "We wrote to our", "talks": "I talked with my", "calls": "You will call the"}
AUTHORS = 40


def rating(curiosity):
    """Fantasy is rated as openness is, but has no real scores outside the first corpus."""
    return dict.fromkeys(TRAITS, 50) | dict.fromkeys(["openness", "fantasy"], round(10 + 80 * curiosity))


@pytest.fixture(scope="module")
def rated(tmp_path_factory, backbone):
    """Three corpora that count as published, with ratings. The later two are on a scale of 1 to 5, with a low mean."""
    folder, random = tmp_path_factory.mktemp("rated"), Random(0)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(ratings, "FOLDER", folder)
        for name, opening in OPENINGS.items():
            rows, rated_rows = [], []
            for number in range(AUTHORS):
                curiosity, author = random.random(), f"{name}-{number}"
                score = 1.5 + 4 * curiosity + random.random()
                labels = (
                    {"openness": score, "fantasy": score / 2 + 1} if name == "letters" else {"openness": score / 3 + 1}
                )
                rows.append({"author": author, "text": made_up.text(random, curiosity, 8, opening), **labels})
                rated_rows.append({"author": author, "run": 1, **rating(curiosity)})
            made_up.write_csv(folder / f"{name}.csv", rows)
            made_up.write_csv(folder / f"{name}-by-author.csv", rated_rows)
            known = published.Published(name, f"some {name}", "Made up.", name, None if name == "letters" else (1, 5))
            patch.setitem(published._FILES, (name, AUTHORS), known)
        curiosities = [random.random() for _ in range(150)]
        texts = [made_up.text(random, curiosity, 4, "They asked her") for curiosity in curiosities]
        rows = [{"author": n, "kind": "plain", "text": texts[n], **rating(c)} for n, c in enumerate(curiosities)]
        made_up.write_csv(folder / "made-up.csv", rows)
        made_up.write_recipe(folder / "rated.toml", backbone, RECIPE)
        yield folder


def files_in(folder):
    return [folder / f"{name}.csv" for name in OPENINGS]


@pytest.fixture(scope="module")
def bundle(rated, command):
    arguments = ["--recipe", rated / "rated.toml", "--output", rated / "bundle", "--work", rated / "work"]
    command("train", *files_in(rated), *arguments)
    return Bundle.open(rated / "bundle")


def trainer_for(folder, work, change=lambda corpus: corpus):
    recipe = load_recipe(str(folder / "rated.toml"))
    trainer = EnsembleTrainer([*map(change, load_corpora(files_in(folder), None, recipe))], recipe, Work(work))
    return trainer, assign_folds(trainer.authors, recipe.folds, recipe.seed)


def test_a_kind_of_writing_that_no_corpus_has_is_read_and_quoted_the_r_across_kinds(bundle):
    scorer, random = EnsembleScorer(bundle, TorchEngine(bundle)), Random(1)
    curiosities = np.linspace(0, 1, 20)
    results = [scorer.score([Entry(made_up.text(random, c, 8, "They asked her"), {})]) for c in curiosities]
    for trait in ("openness", "fantasy"):
        assert np.corrcoef([result["scores"][trait]["lean"] for result in results], curiosities)[0, 1] > 0.7
    openness, fantasy = results[-1]["scores"].values()
    assert openness["correlation"]["writing"] == ["some letters", "some talks", "some calls"]
    assert (fantasy["band"], fantasy["correlation"]) == ("high", None)
    assert fantasy["reliability"].endswith("only on some letters.")

    letter = scorer.score([Entry(made_up.text(random, 0.5, 8, OPENINGS["letters"]), {})])
    assert letter["scores"]["openness"]["correlation"]["writing"] == ["some letters"]


def test_ranges_hold_on_corpora_with_another_scale_and_mean(bundle):
    figures = json.loads((bundle.folder / "figures.json").read_text())
    assert list(figures["left_out"]) == list(OPENINGS)
    coverages = [setting["figures"]["traits"]["openness"]["coverage"] for setting in figures["settings"]]
    assert len(coverages) == 3
    assert min(coverages) > 0.65  # among 40 authors, the standard error of 80% is 6 points
    assert np.mean(coverages) == pytest.approx(0.8, abs=0.1)
    card = (bundle.folder / "README.md").read_text()
    assert all(words in card for words in ("Model-labelled ratings", "on 1 to 5", "Other kinds of writing"))


def test_the_bundle_scores_as_training_does(rated, bundle):
    trainer, fold_of = trainer_for(rated, rated / "work")
    view = trainer.views[0]
    result = EnsembleScorer(bundle, TorchEngine(bundle)).score([Entry(view.author.texts[0], {})])
    for member, served in zip(trainer.members, result["members"], strict=True):
        logits, _ = trainer.logits(member, final_training(trainer, fold_of), [view])
        assert list(served["logits"].values()) == pytest.approx(logits[0], abs=0.002)


def test_no_score_depends_on_the_ratings_or_the_labels_of_authors_that_were_held_out(rated, bundle, monkeypatch):
    """The first fold's ratings and labels are turned upside down, and then those of the whole first corpus."""

    def scores(upside_down, scored):
        def ratings_of(corpus):
            found = ratings.ratings_of(corpus).items()
            return {a: [r._replace(values=-r.values) if a.key in upside_down else r for r in rs] for a, rs in found}

        def change(corpus):
            turned = [
                replace(a, labels={trait: 7 - label for trait, label in a.labels.items()}) for a in corpus.authors
            ]
            pairs = zip(corpus.authors, turned, strict=True)
            return replace(corpus, authors=[new if old.key in upside_down else old for old, new in pairs])

        monkeypatch.setattr("inkling.training.members.ratings_of", ratings_of)
        held_out = scored(*trainer_for(rated, rated / "work", change))
        return {each.view.author.key: each.scores["openness"] for each in held_out if each.view.extent == "author"}

    _, fold_of = trainer_for(rated, rated / "work")
    first_fold = {author.key for author, fold in fold_of.items() if fold == 0}
    before, after = scores(set(), cross_validate), scores(first_fold, cross_validate)
    assert {key for key in before if before[key] == after[key]} == first_fold

    second_corpus = {author.key for author in fold_of if author.corpus == 1}
    before, after = scores(set(), leave_corpora_out), scores(second_corpus, leave_corpora_out)
    assert {key for key in before if before[key] == after[key]} == second_corpus


def test_a_users_model_builds_on_the_shipped_encoder_unless_that_has_met_their_authors(
    rated, bundle, backbone, tmp_path, command, monkeypatch
):
    monkeypatch.setattr(shipped_encoder, "SHIPPED", bundle.folder)
    recipe = made_up.write_recipe(tmp_path / "mine.toml", backbone, "members = 1")
    new = made_up.write_csv(tmp_path / "new.csv", made_up.planted(24, seed=3))
    command("train", new, "--recipe", recipe, "--output", tmp_path / "new")
    command("train", rated / "letters.csv", "--recipe", recipe, "--output", tmp_path / "known")

    changes = "encoder/changes.safetensors"
    assert (tmp_path / "new" / changes).read_bytes() == (bundle.folder / changes).read_bytes()
    assert Bundle.open(tmp_path / "new").manifest.backbone.encoder_layers == 2
    assert Bundle.open(tmp_path / "new").fingerprints() > bundle.fingerprints()  # so `evaluate` leaves those out too
    assert Bundle.open(tmp_path / "known").manifest.backbone.encoder_layers == 0


@given(st.integers(0, 1000), st.integers(1, 3))
def test_a_rating_keeps_its_words_through_cleaning_and_augmentation(tiny_scorer, seed, most_windows):
    random = Random(seed)
    written = [
        f"{made_up.text(random, 0, 2)} https://example.org/x",
        f"<p> I love poetry. </p> {made_up.text(random, 0)}",
    ]
    author = Author(("author", "a"), 0, [clean(text).text for text in written], {}, {}, uncleaned=written)
    start = " ".join(written).split().index("love") - 1
    row = {"author": "a", "start": start, "stop": start + 3, **dict.fromkeys(TRAITS, 90)}
    windower = tiny_scorer.ensemble.windower
    examples = Examples(windower, "plain", ratings._rated([author], {"sentence": [row]}))

    whole, copy = examples.whole(author, {"age": 30}), examples.augmented(author, {}, 0.2, most_windows, random)
    assert len(whole.spans) == 1
    for example in (whole, copy):
        ids = [token for passage in example.passages for token in passage.ids[passage.start : -1]]
        for span in example.spans:
            words = windower.tokenizer.decode(ids[span.start : span.stop]).split()
            assert [word.strip(",.!'?") for word in words] == ["I", "love", "poetry"]
