from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from inkling.training.recipe import load_recipe

from ..base import InklingCommand, add_labelled


class Command(InklingCommand):
    help = "Cross-validate a recipe on labelled tables, and write its bundle. The same command resumes a stopped run."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_labelled(parser)
        parser.add_argument(
            "--recipe",
            default="default",
            metavar="NAME_OR_FILE",
            help="default, shipped, paper, cues, cnn, probe, behaviour or a file",
        )
        parser.add_argument("--output", type=Path, required=True, metavar="DIR", help="a new folder for the bundle")
        parser.add_argument("--work", type=Path, metavar="DIR", help="keep the progress here, for later runs to reuse")

    def handle(self, *, data: list[Path], recipe: str, output: Path, **options: Any) -> str:
        from inkling.evaluation.report import overview_table
        from inkling.workflows.train import train

        validation = train(data, load_recipe(recipe), output, options["gold"], options["work"])
        return f"{overview_table(validation)}\n\nThe bundle is in {output}."
