import contextlib
import io
import os
import shutil
from pathlib import Path

import django
import pytest
from django.core.management import call_command
from filelock import FileLock
from hypothesis import settings
from playwright.sync_api import expect, sync_playwright

from inkling.core.paths import SHIPPED
from inkling.engines.cpu import cpu_scorer
from inkling.engines.network import TorchEngine
from inkling.scoring.bundle import Bundle
from inkling.scoring.scorer import EnsembleScorer

from . import made_up
from .services import Postgres
from .sites import MODES, Site
from .support import require, run

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
expect.set_options(timeout=30_000)


@pytest.fixture(scope="session")
def common(tmp_path_factory, worker_id):
    """A folder for what is slow to make, shared by the processes that run the tests."""
    own = tmp_path_factory.getbasetemp()
    return own if worker_id == "master" else own.parent


@pytest.fixture(scope="session", autouse=True)
def _django(tmp_path_factory, common):
    """No test touches the user's own data folder, cache, model or servers."""
    for name in [name for name in os.environ if name.startswith(("INKLING_", "DATABASE_URL", "REDIS_URL"))]:
        del os.environ[name]
    os.environ["INKLING_DATA_DIR"] = str(tmp_path_factory.mktemp("data"))
    os.environ["INKLING_CACHE_DIR"] = str(common / "cache")
    os.environ["DJANGO_SETTINGS_MODULE"] = "personality_site.settings"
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
def backbone(common):
    folder = common / "backbone"
    with FileLock(f"{folder}.lock"):
        if not folder.exists():
            made_up.write_backbone(folder)
    return folder


@pytest.fixture(scope="session")
def planted(common, backbone):
    """A folder with a corpus, a recipe of DeBERTa members alone, and the bundle that `train` makes of them."""
    folder = common / "planted"
    with FileLock(f"{folder}.lock"):
        if not (folder / "bundle").exists():
            folder.mkdir(exist_ok=True)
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
    return cpu_scorer(Bundle.open(tiny))


@pytest.fixture(scope="session")
def scorer():
    return cpu_scorer(Bundle.open(SHIPPED))


@pytest.fixture(scope="session")
def float32():
    """The shipped model as PyTorch defines it."""
    bundle = Bundle.open(SHIPPED)
    return EnsembleScorer(bundle, TorchEngine(bundle))


@pytest.fixture(scope="session")
def postgres():
    with Postgres() as running:
        yield running


def _mode(request):
    return {"postgres": request.getfixturevalue("postgres"), "workers": 1} if request.param == "several" else {}


@pytest.fixture(params=MODES)
def mode(request):
    """What `Site` needs to run on one machine with SQLite, or as if on several with PostgreSQL and Redis."""
    return _mode(request)


@pytest.fixture(scope="module")
def site(request, tmp_path_factory, scorer):
    """The shipped model, served offline: `scorer` has fetched its backbone. See `in_both_modes`."""
    mode = _mode(request) if hasattr(request, "param") else {}
    with Site(tmp_path_factory.mktemp("site"), HF_HUB_OFFLINE=1, **mode) as running:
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
    """It fails the test on a script's error, a breach of the content policy, or a request to any other host."""
    page = browser.new_page()
    errors = []
    page.on(
        "request", lambda request: request.url.startswith(("http://127.0.0.1:", "data:")) or errors.append(request.url)
    )
    page.on("console", lambda line: "Content Security Policy" in line.text and errors.append(line.text))
    page.on("dialog", lambda dialog: dialog.accept())
    page.on("pageerror", lambda error: errors.append(error))
    yield page
    page.close()
    assert not errors
