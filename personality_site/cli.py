"""Both `inkling` and `manage.py` start here."""

import io
import os
import sys

from django.core.management import execute_from_command_line

from . import data_folder

_NEED_NO_DATA_FOLDER = {"predict", "train", "evaluate", "compare", "export", "help", "--help", "-h", "--version"}


def main() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "personality_site.settings"
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # results hold users' ids, whatever the locale
    if sys.argv[1:] and sys.argv[1] not in _NEED_NO_DATA_FOLDER:
        try:
            data_folder.prepare()
        except OSError as error:
            sys.exit(f"The data folder cannot be used: {error}. Set INKLING_DATA_DIR to a folder that you can write.")
    execute_from_command_line()
