"""Inkling installed outside the checkout."""

import json
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

from inkling.core.validation import Entry

from .made_up import ESSAY
from .sites import Site
from .support import ROOT, ask, require, run


def wheel(folder):
    subprocess.run([sys.executable, "-m", "build", "--outdir", folder, ROOT], check=True)  # by way of the sdist
    return next(folder.glob("*.whl"))


def git_url(folder):
    require((ROOT / ".git").exists(), "this is not a git checkout")
    return f"git+{ROOT.as_uri()}"


@pytest.mark.parametrize("source", [wheel, git_url])
def test_an_installed_inkling_serves_and_predicts(source, tmp_path, scorer):
    # The new environment borrows this one's libraries, which spares installing torch again.
    home = tmp_path / "venv"
    venv.create(home, symlinks=True)
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": str(home)}))
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    subprocess.run([home / "bin" / "python", "-m", "pip", "install", "--no-deps", source(tmp_path)], check=True)
    assert "Requires-Dist: torch" in next(packages.glob("inkling-*/METADATA")).read_text()

    program = [str(home / "bin" / "inkling")]
    done = run("predict", "--text", ESSAY, "--format", "jsonl", program=program, cwd=tmp_path)
    with Site(tmp_path, program=program) as site, site.socket() as socket:
        assert ask(socket, ESSAY)["result"]["scores"] == json.loads(done.stdout)["scores"]
        for path in (
            "/",
            "/static/home.js",
            "/model/",
            "/batches/example",
            "/static/admin/css/base.css",
            "/admin/login/",
        ):
            assert site.http(path)[0] == 200
        assert "inkling createsuperuser" in site.log
    if source is wheel:  # the git URL installs the last commit, whose model may be another
        assert json.loads(done.stdout)["scores"] == scorer.score([Entry(ESSAY, {})])["scores"]
