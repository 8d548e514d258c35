from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand, CommandError

from inkling.core.errors import InklingError


class InklingCommand(BaseCommand):
    """A command reports a failure as one message. It imports its work late, so that `--help` is quick."""

    requires_system_checks: list[str] = []
    suppressed_base_arguments = {
        "--force-color",
        "--no-color",
        "--pythonpath",
        "--settings",
        "--traceback",
        "--verbosity",
        "--version",
    }

    def execute(self, *args: Any, **options: Any) -> Any:
        try:
            return super().execute(*args, **options)
        except (InklingError, OSError) as error:
            raise CommandError(str(error)) from error
        except KeyboardInterrupt:
            raise CommandError("Interrupted.", returncode=130) from None


def add_labelled(parser: ArgumentParser) -> None:
    parser.add_argument("data", nargs="+", type=Path, metavar="DATA", help="a table with texts and labels")
    parser.add_argument("--gold", type=Path, metavar="FILE", help="the labels of the one table that has none")


def add_model(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--model", type=Path, default=settings.INKLING_MODEL, metavar="DIR", help="a bundle other than INKLING_MODEL"
    )


def add_by_author(parser: ArgumentParser) -> None:
    parser.add_argument("--by-author", action="store_true", help="give each row its author's pooled scores")


def add_report(parser: ArgumentParser, default: str) -> None:
    parser.add_argument("--output", type=Path, default=default, metavar="FILE", help=f"the HTML report ({default})")


def check_output(output: Path, *inputs: Path | None) -> None:
    if output.is_file() and any(path and path.exists() and output.samefile(path) for path in inputs):
        raise CommandError(f"--output would overwrite the input {output}.")
