import sys
from argparse import ArgumentParser
from collections.abc import Iterator
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError

from inkling.core.demographics import FIELDS
from inkling.files.documents import DOCUMENTS
from inkling.files.piped import standard_input
from inkling.files.records import Record, stream_records
from inkling.scoring.bundle import Bundle
from inkling.workflows.predict import FORMATS, run
from inkling.workflows.predictions import Options

from ..base import InklingCommand, add_by_author, add_model, check_output

_PIPED = Path("-")


def _check_output_is_no_text(output: Path, inputs: list[Path]) -> None:
    is_document = output.suffix.lower() in DOCUMENTS
    if is_document and any(output.resolve().is_relative_to(path.resolve()) for path in inputs):
        raise CommandError(f"--output {output} would be read as one of the texts. Put it outside their folder.")


def _default_format(output: Path | None) -> str:
    suffix = output.suffix.lower()[1:] if output else ""
    return suffix if suffix in ("csv", "jsonl") else "table"


class Command(InklingCommand):
    help = "Score texts: one record per input row, in input order. Stores nothing."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "paths", nargs="*", type=Path, metavar="PATH", help="a table, a document, a folder, or - for standard input"
        )
        parser.add_argument("--text", help="score this text")
        for field in FIELDS:
            parser.add_argument(f"--{field}", help="of the author of --text")
        parser.add_argument("--format", choices=FORMATS, help="by default the suffix of --output, or table")
        parser.add_argument("--output", type=Path, metavar="P", help="a file, or a folder for wassa")
        parser.add_argument("--demographic-effect", action="store_true", help="also each score minus that without them")
        add_by_author(parser)
        add_model(parser)

    def handle(self, *, paths: list[Path], text: str | None, output: Path | None, **options: Any) -> None:
        given_demographics: dict[str, str] = {field: options[field] for field in FIELDS if options[field] is not None}
        if text is None and not paths:
            if sys.stdin.isatty():
                raise CommandError("Give a file to score, or --text.")
            paths = [_PIPED]
        if text is None and given_demographics:
            raise CommandError(f"--{next(iter(given_demographics))} goes with --text. A table has a column for it.")
        if output:
            check_output(output, *paths)
            _check_output_is_no_text(output, paths)

        def records() -> Iterator[Record]:
            for path in paths:
                yield from stream_records(path)
            if text is not None:
                yield Record("text", text, "--text", demographics=given_demographics)

        output_format = options["format"] or _default_format(output)
        scoring_options = Options(options["by_author"], output_format == "jsonl", options["demographic_effect"])
        with standard_input() if _PIPED in paths else nullcontext(_PIPED) as piped:
            paths = [piped if path == _PIPED else path for path in paths]
            run(Bundle.open(options["model"]), records, scoring_options, output_format, output)
