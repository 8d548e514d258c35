import re
import sys
import tomllib

import pytest
from django.core.management import get_commands

from tests.support import ROOT


@pytest.fixture
def cli():
    """The module reads INKLING_DATA_DIR as it is imported, so that must wait until the tests have set it."""
    from personality_site import cli

    return cli


@pytest.fixture
def inkling(cli, monkeypatch, capsys):
    def call(*arguments):
        monkeypatch.setattr(sys, "argv", ["/usr/bin/inkling", *arguments])
        cli.main()
        return capsys.readouterr().out

    return call


@pytest.mark.parametrize("argument", ["--version", "version"])
def test_the_version_is_inklings(inkling, argument):
    version = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    assert inkling(argument) == f"Inkling {version}\n"


def test_outside_a_checkout_the_version_is_the_installed_one(inkling, cli, monkeypatch, tmp_path):
    monkeypatch.setattr(cli, "_PYPROJECT", tmp_path / "pyproject.toml")
    monkeypatch.setattr(cli.metadata, "version", {"inkling": "9.8.7"}.get)
    assert inkling("--version") == "Inkling 9.8.7\n"


@pytest.mark.parametrize("arguments", [[], ["help"], ["--help"], ["-h"]])
def test_the_help_lists_inklings_commands_and_the_way_to_djangos(inkling, arguments):
    text = inkling(*arguments)
    commands = {name for name, app in get_commands().items() if app == "predictor"}
    assert set(re.findall(r"^  (\w+)", text, re.MULTILINE)) == commands
    assert "`inkling help --commands`" in text
    assert len(text.splitlines()) < 20


def test_djangos_commands_and_each_commands_options_can_still_be_listed(inkling):
    assert {"createsuperuser", "migrate", "serve"} <= set(inkling("help", "--commands").split())
    assert "--port" in inkling("help", "serve")
