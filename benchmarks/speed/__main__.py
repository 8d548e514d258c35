"""Prints the speed ratios and times each interface. Run it on a quiet machine: `python -m benchmarks.speed`."""

from argparse import ArgumentParser
from pathlib import Path
from tempfile import TemporaryDirectory

from inkling.files.text_table import text_table

from .admin import admin
from .interfaces import commands, site
from .ratios import ratios

parser = ArgumentParser(description=__doc__)
parser.add_argument("--rows", type=int, default=5000, help="of the larger table for `predict` (5000)")
rows = parser.parse_args().rows

with TemporaryDirectory() as name:
    folder = Path(name)
    print(text_table(list(ratios(folder))), end="\n\n", flush=True)
    print(
        text_table(
            [{"What": what, "Takes": took} for what, took in (*site(folder), *commands(folder, rows), *admin(folder))]
        )
    )
