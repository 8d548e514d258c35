from argparse import ArgumentParser
from typing import Any

from ..base import InklingCommand


class Command(InklingCommand):
    help = "Migrate the database, load the model and serve the site."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--host", default="127.0.0.1", help="the address to listen on (127.0.0.1)")
        parser.add_argument("--port", type=int, default=8000, help="the port (8000); 0 takes a free one")

    def handle(self, *, host: str, port: int, **options: Any) -> None:
        from predictor.server import serve

        serve(host, port)
