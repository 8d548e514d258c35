import contextlib
import io
import os

import django
import pytest
from django.core.management import call_command
from hypothesis import settings

from predictor.scoring.bundle import Bundle
from predictor.scoring.network import TorchEngine
from predictor.scoring.scorer import Scorer

from . import made_up
from .support import SHIPPED, Site, run

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def _django(tmp_path_factory):
    """No test touches the user's own data folder, cache or model."""
    os.environ["INKLING_DATA_DIR"] = str(tmp_path_factory.mktemp("data"))
    os.environ["INKLING_CACHE_DIR"] = str(tmp_path_factory.mktemp("cache"))
    os.environ["DJANGO_SETTINGS_MODULE"] = "personality_site.settings"
    os.environ.pop("INKLING_MODEL", None)
    django.setup()


@pytest.fixture(scope="session")
def command():
    """Run a command in this process, which spares the import of torch. Returns what it printed."""

    def call(*arguments):
        with contextlib.redirect_stdout(io.StringIO()) as output:
            call_command(*map(str, arguments))
        return output.getvalue()

    return call


@pytest.fixture(scope="session")
def backbone(tmp_path_factory):
    return made_up.write_backbone(tmp_path_factory.mktemp("backbone"))


@pytest.fixture(scope="session")
def planted(tmp_path_factory, backbone):
    """A folder with a corpus, a recipe of DeBERTa members alone, and the bundle that `train` makes of them."""
    folder = tmp_path_factory.mktemp("planted")
    data = made_up.write_csv(folder / "data.csv", made_up.planted(120, seed=1))
    recipe = made_up.write_recipe(folder / "tiny.toml", backbone, "ngram_weight = 0")
    done = run("train", data, "--recipe", recipe, "--output", folder / "bundle")
    assert done.returncode == 0, done.stderr
    return folder


@pytest.fixture(scope="session")
def tiny(planted):
    return planted / "bundle"


@pytest.fixture(scope="session")
def tiny_scorer(tiny):
    return Scorer.on_cpu(Bundle.open(tiny))


@pytest.fixture(scope="session")
def scorer():
    return Scorer.on_cpu(Bundle.open(SHIPPED))


@pytest.fixture(scope="session")
def float32():
    """The shipped model as PyTorch defines it."""
    bundle = Bundle.open(SHIPPED)
    return Scorer(bundle, TorchEngine(bundle))


@pytest.fixture(scope="session")
def site(tmp_path_factory, scorer):
    """The shipped model, served offline: `scorer` has fetched its backbone."""
    with Site(tmp_path_factory.mktemp("site"), HF_HUB_OFFLINE=1) as running:
        yield running
