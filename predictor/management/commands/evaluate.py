from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from predictor.files.records import read_records, with_gold
from predictor.scoring.bundle import Bundle

from ..base import InklingCommand, add_by_author, add_model


class Command(InklingCommand):
    help = "Score a bundle against labels. Authors that it was trained on are left out."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("data", type=Path, metavar="DATA", help="a table with texts")
        parser.add_argument("--gold", type=Path, metavar="FILE", help="the labels, if DATA has none")
        add_by_author(parser)
        add_model(parser)

    def handle(self, *, data: Path, gold: Path | None, model: Path, by_author: bool, **options: Any) -> str:
        from predictor.training.evaluation import evaluate

        records = read_records(data)
        return evaluate(Bundle.open(model), with_gold(records, gold) if gold else records, by_author)
