import json
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError

from ..base import InklingCommand, add_by_author, add_labelled, add_report, check_output


class Command(InklingCommand):
    help = "Cross-validate methods on the same folds, split by author."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_labelled(parser)
        parser.add_argument(
            "--methods",
            default="cues,probe",
            metavar="A,B",
            help="of cues, cnn, probe, behaviour, ensemble, recipe files and bundles (cues,probe)",
        )
        parser.add_argument("--format", choices=("table", "json"), default="table")
        parser.add_argument("--folds", type=int, default=10, choices=range(2, 21), metavar="N", help="2 to 20 (10)")
        parser.add_argument("--seed", type=int, default=2027, metavar="N", help="of the folds (2027)")
        parser.add_argument(
            "--classes", choices=("halves", "bands", "extremes"), default="halves", help="of labels on a scale"
        )
        parser.add_argument("--shuffle", action="store_true", help="shuffle the labels, to see what chance gives")
        add_by_author(parser)
        add_report(parser, "inkling-comparison.html")

    def handle(self, *, data: list[Path], gold: Path | None, methods: str, output: Path, **options: Any) -> None:
        from inkling.evaluation.html_report import html_report
        from inkling.workflows.comparison import plots, report
        from inkling.workflows.comparison.outcome import Design, compare

        names = [name.strip() for name in methods.split(",") if name.strip()]
        check_output(output, *data, gold, *map(Path, names))
        if output.is_dir() or not output.parent.is_dir():  # found now, not after an hour
            raise CommandError(f"--output {output} must be a file in a folder that exists.")
        design = Design(**{name: options[name] for name in Design.__annotations__})
        comparison = compare(data, gold, names, design)
        if options["format"] == "json":
            self.stdout.write(json.dumps(comparison.as_json(), indent=1))
        else:
            self.stdout.write(report.as_text(comparison))
        output.write_text(
            html_report("comparison", comparison=comparison, plots=plots, report=report), encoding="utf-8"
        )
        self.stderr.write(f"The report, with plots, is in {output}.", style_func=str)
