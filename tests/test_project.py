"""What keeps the code and the docs in step."""

import ast
import re
from importlib.util import resolve_name

import pytest

from inkling.training.recipe import Recipe

from .support import ROOT

PACKAGES = [
    *(
        f"inkling.{name}"
        for name in ["core", "scoring", "engines", "files", "training", "evaluation", "methods", "workflows"]
    ),
    *("inkling", "predictor.fields", "predictor.models", "predictor.migrations"),
    *(
        f"predictor.{name}"
        for name in ["shared", "worker", "guards", "submissions", "batches", "studies", "pages", "api", "review"]
    ),
    *("predictor.admin", "predictor.server", "predictor.management", "predictor"),
]
SOURCES = [*(ROOT / "inkling").rglob("*.py"), *(ROOT / "predictor").rglob("*.py")]


def package_named(module):
    """For a module outside Inkling, None."""
    name = ".".join(module.split(".")[:2]).removesuffix(".__init__")
    return name if name.startswith(("inkling", "predictor")) else None


def package_of(path):
    return package_named(".".join(path.relative_to(ROOT).with_suffix("").parts))


def imported_by(path):
    """Also inside functions, and for type checking."""
    here = ".".join(path.parent.relative_to(ROOT).parts)
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), here)
            yield from (f"{module}.{alias.name}" for alias in node.names)


def in_source(pattern):
    paths = [*SOURCES, *(ROOT / "personality_site").rglob("*.py")]
    return {found for path in paths for found in re.findall(pattern, path.read_text())}


def test_no_migration_is_missing(command):
    assert "No changes detected" in command("makemigrations", "--check", "--dry-run")


def test_djangos_checks_pass(command):
    assert "no issues" in command("check")


def test_a_package_imports_only_from_those_above_it():
    assert {package_of(path) for path in SOURCES} == set(PACKAGES)
    upward = [
        f"{path.relative_to(ROOT)} imports {name}"
        for path in SOURCES
        for name in imported_by(path)
        if (other := package_named(name)) and PACKAGES.index(other) > PACKAGES.index(package_of(path))
    ]
    assert upward == []


def test_the_library_knows_no_django():
    library = [path for path in SOURCES if path.is_relative_to(ROOT / "inkling")]
    imported = {name.partition(".")[0] for path in library for name in imported_by(path)}
    assert "numpy" in imported
    assert imported.isdisjoint({"django", "channels", "celery", "personality_site"})


@pytest.mark.parametrize(
    ("page", "names"),
    [
        ("site.md", in_source(r'"(INKLING_[A-Z_]+)"')),
        ("api.md", in_source(r'(?:InputError\(\s*|"code": )"(\w+)"')),
        ("training.md", set(Recipe.model_fields)),
    ],
)
def test_the_docs_name_every_setting_code_and_recipe_key(page, names):
    pages = [page, *{"api.md": ["commands.md"], "training.md": ["comparing-methods.md"]}.get(page, [])]
    text = "".join((ROOT / "docs" / each).read_text() for each in pages)
    assert names
    assert not {name for name in names if f"`{name}`" not in text}
