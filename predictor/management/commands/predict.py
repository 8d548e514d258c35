from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError

from predictor.files.records import Record, read_records
from predictor.files.scoring_run import FORMATS, run
from predictor.scoring.bundle import Bundle
from predictor.scoring.demographics import FIELDS

from ..base import InklingCommand, add_by_author, add_model


class Command(InklingCommand):
    help = "Score texts: one record per input row, in input order. Stores nothing."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("paths", nargs="*", type=Path, metavar="PATH", help="a table, a text file or a folder")
        parser.add_argument("--text", help="score this text")
        for field in FIELDS:
            parser.add_argument(f"--{field}", help="of the author of --text")
        parser.add_argument("--format", choices=FORMATS, help="by default the suffix of --output, or table")
        parser.add_argument("--output", type=Path, metavar="P", help="a file, or a folder for wassa")
        add_by_author(parser)
        add_model(parser)

    def handle(self, *, paths: list[Path], text: str | None, output: Path | None, **options: Any) -> None:
        given: dict[str, str] = {field: options[field] for field in FIELDS if options[field] is not None}
        if text is None and not paths:
            raise CommandError("Give a file to score, or --text.")
        if text is None and given:
            raise CommandError(f"--{next(iter(given))} goes with --text. A table has a column for it.")
        records = [record for path in paths for record in read_records(path)]
        if output and output.is_file() and any(output.samefile(path) for path in paths):
            raise CommandError(f"--output would overwrite the input {output}.")
        if text is not None:
            records.append(Record("text", text, "--text", demographics=given))
        suffix = output.suffix.lower()[1:] if output else ""
        form = options["format"] or (suffix if suffix in ("csv", "jsonl") else "table")
        run(Bundle.open(options["model"]), records, options["by_author"], form, output)
