"""What keeps the code and the docs in step."""

import re
import subprocess
import sys

import pytest

from predictor.training.recipe import Recipe

from .support import ROOT


def in_source(pattern):
    paths = [*(ROOT / "predictor").rglob("*.py"), *(ROOT / "personality_site").rglob("*.py")]
    return {found for path in paths for found in re.findall(pattern, path.read_text())}


def test_no_migration_is_missing(command):
    assert "No changes detected" in command("makemigrations", "--check", "--dry-run")


def test_djangos_checks_pass(command):
    assert "no issues" in command("check")


@pytest.mark.parametrize(
    ("packages", "forbidden"),
    [
        (["scoring"], ["django", "predictor.training", "predictor.files", "predictor.methods"]),
        (["training", "files", "methods", "comparison"], ["django"]),
    ],
)
def test_imports_point_one_way(packages, forbidden):
    modules = [f"predictor.{p}.{path.stem}" for p in packages for path in (ROOT / "predictor" / p).glob("[!_]*.py")]
    script = f"import sys, {', '.join(modules)}; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], cwd=ROOT, capture_output=True, text=True, check=True)
    assert set(loaded.stdout.split()) & {*modules, *forbidden} == set(modules)


@pytest.mark.parametrize(
    ("page", "names"),
    [
        ("site.md", in_source(r'"(INKLING_[A-Z_]+)"')),
        ("api.md", in_source(r'(?:InputError\(\s*|"code": )"(\w+)"')),
        ("training.md", set(Recipe.model_fields)),
    ],
)
def test_the_docs_name_every_setting_code_and_recipe_key(page, names):
    pages = [page, *{"api.md": ["commands.md"], "training.md": ["methods.md"]}.get(page, [])]
    text = "".join((ROOT / "docs" / each).read_text() for each in pages)
    assert names
    assert not {name for name in names if f"`{name}`" not in text}
