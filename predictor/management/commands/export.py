from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from ..base import InklingCommand, add_model


class Command(InklingCommand):
    help = "Write each DeBERTa member as a whole checkpoint, which AutoModel and AutoTokenizer load."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--output", type=Path, required=True, metavar="DIR", help="a new folder")
        add_model(parser)

    def handle(self, *, model: Path, output: Path, **options: Any) -> str:
        from inkling.engines.export import export

        return "\n".join(f"Wrote {folder}" for folder in export(model, output))
