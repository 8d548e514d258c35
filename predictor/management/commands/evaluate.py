from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError

from predictor.files.records import read_records, with_gold
from predictor.scoring.bundle import Bundle

from ..base import InklingCommand, add_by_author, add_model


class Command(InklingCommand):
    help = "Score a bundle against labels. Authors that it was trained on are left out."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("data", type=Path, metavar="DATA", help="a table with texts")
        parser.add_argument("--gold", type=Path, metavar="FILE", help="the labels, if DATA has none")
        parser.add_argument(
            "--output", type=Path, default="inkling-report.html", metavar="FILE", help="the HTML report"
        )
        add_by_author(parser)
        add_model(parser)

    def handle(self, *, data: Path, gold: Path | None, model: Path, output: Path, **options: Any) -> str:
        from predictor.training.evaluation import evaluate
        from predictor.training.html_report import html_report

        records = read_records(data)
        records = with_gold(records, gold) if gold else records
        if output.is_file() and any(output.samefile(path) for path in (data, gold) if path):
            raise CommandError(f"--output would overwrite the input {output}.")
        evaluation = evaluate(Bundle.open(model), records, options["by_author"])
        self.stdout.write(f"{evaluation}\n\n")
        output.write_text(html_report(evaluation, data.name), encoding="utf-8")
        return f"The report, with plots, is in {output}."
