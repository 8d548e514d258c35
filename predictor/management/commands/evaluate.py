from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from inkling.files.records import read_records, with_gold
from inkling.scoring.bundle import Bundle

from ..base import InklingCommand, add_by_author, add_model, add_report, check_output


class Command(InklingCommand):
    help = "Score a bundle against labels. Authors that it was trained on are left out."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("data", type=Path, metavar="DATA", help="a table with texts")
        parser.add_argument("--gold", type=Path, metavar="FILE", help="the labels, if DATA has none")
        add_report(parser, "inkling-report.html")
        add_by_author(parser)
        add_model(parser)

    def handle(self, *, data: Path, gold: Path | None, model: Path, output: Path, **options: Any) -> str:
        from inkling.evaluation import plots, report
        from inkling.evaluation.html_report import html_report
        from inkling.workflows.evaluate import evaluate

        records = read_records(data)
        if gold:
            records = with_gold(records, gold)
        check_output(output, data, gold)
        evaluation = evaluate(Bundle.open(model), records, options["by_author"])
        self.stdout.write(f"{evaluation}\n\n")
        html = html_report("evaluation", evaluation=evaluation, data=data.name, plots=plots, report=report)
        output.write_text(html, encoding="utf-8")
        return f"The report, with plots, is in {output}."
