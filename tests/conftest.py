import contextlib
import io
import os
import shutil
from pathlib import Path

import django
import pytest
from django.core.management import call_command
from hypothesis import settings
from playwright.sync_api import expect, sync_playwright

from predictor.scoring.bundle import Bundle
from predictor.scoring.network import TorchEngine
from predictor.scoring.scorer import Scorer

from . import made_up
from .support import SHIPPED, Site, require, run

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
expect.set_options(timeout=30_000)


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


@pytest.fixture(scope="module")
def browser():
    """For one module at a time: Django refuses queries while Playwright's event loop runs."""
    with sync_playwright() as playwright:
        found = [
            *map(shutil.which, ["chromium", "chromium-browser", "google-chrome"]),
            playwright.chromium.executable_path,
        ]
        program = next((path for path in found if path and Path(path).exists()), None)
        require(program, "no Chromium: install it, or run `.venv/bin/playwright install chromium`")
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def page(browser):
    """It fails the test on a script's error, or on a request to any other host."""
    page = browser.new_page()
    errors = []
    page.on(
        "request", lambda request: request.url.startswith(("http://127.0.0.1:", "data:")) or errors.append(request.url)
    )
    page.on("dialog", lambda dialog: dialog.accept())
    page.on("pageerror", lambda error: errors.append(error))
    yield page
    page.close()
    assert not errors
