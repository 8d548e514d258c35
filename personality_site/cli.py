"""Both `inkling` and `manage.py` start here."""

import io
import os
import sys
import tomllib
from importlib import metadata
from pathlib import Path

from django.core.management import execute_from_command_line

from . import data_folder

COMMANDS = {
    "serve": "Run the site.",
    "predict": "Score texts, tables and documents.",
    "evaluate": "Measure a model against labels.",
    "train": "Train a model on labelled texts.",
    "compare": "Cross-validate several methods on the same folds.",
    "export": "Write a model's members as whole checkpoints.",
    "worker": "Score for a site that uses Redis.",
}

_NEED_NO_DATA_FOLDER = {"predict", "train", "evaluate", "compare", "export", "help", "--help", "-h", "--version"}
_PYPROJECT = Path(__file__).resolve().parents[1] / "pyproject.toml"


def main() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "personality_site.settings"
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # results hold users' ids, whatever the locale
    arguments = sys.argv[1:]
    if arguments in (["--version"], ["version"]):
        print(f"Inkling {_version()}")
        return
    is_completing = "DJANGO_AUTO_COMPLETE" in os.environ  # Django's shell completion calls with no arguments
    if arguments in ([], ["help"], ["--help"], ["-h"]) and not is_completing:
        print(_overview(Path(sys.argv[0]).name))
        return
    if arguments and arguments[0] not in _NEED_NO_DATA_FOLDER:
        try:
            data_folder.prepare()
        except OSError as error:
            sys.exit(f"The data folder cannot be used: {error}. Set INKLING_DATA_DIR to a folder that you can write.")
    execute_from_command_line()


def _version() -> str:
    """A checkout need not be installed, so its version comes from its own pyproject.toml."""
    if _PYPROJECT.is_file():
        project = tomllib.loads(_PYPROJECT.read_text(encoding="utf-8")).get("project", {})
        if project.get("name") == "inkling":
            return str(project["version"])
    return metadata.version("inkling")


def _overview(program: str) -> str:
    lines = [
        f"usage: {program} COMMAND [options]",
        "",
        "Inkling estimates Big Five and empathy scores from English text.",
        "",
        *(f"  {name:<10}{summary}" for name, summary in COMMANDS.items()),
        "",
        f"`{program} help COMMAND` shows a command's options, and `{program} --version` the version.",
        f"Django's commands, such as createsuperuser, work too. `{program} help --commands` lists them all.",
    ]
    return "\n".join(lines)
