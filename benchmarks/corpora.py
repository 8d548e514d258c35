"""The published corpora, in a folder laid out as `docs/training.md` says."""

from argparse import ArgumentParser
from collections.abc import Sequence
from pathlib import Path

from inkling.training.corpora import Corpus, load_corpora
from inkling.training.recipe import Recipe

WASSA = ["wassa2022/messages_train_ready_for_WS.tsv", "wassa2022/messages_dev_features_ready_for_WS_2022.tsv"]
GOLD = "wassa2022/goldstandard_dev_2022.tsv"
ESSAYS = "essays/essays.xlsx"
OTHERS = [ESSAYS, "twin2k/twin2k.csv", "persuasion/persuasion.csv", "casino/casino.csv"]


def parser(description: str | None) -> ArgumentParser:
    parser = ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="the folder that holds wassa2022/, essays/ and the other corpora")
    return parser


def load(folder: Path, recipe: Recipe, others: Sequence[str] = ()) -> list[Corpus]:
    """WASSA, and then these other files."""
    return load_corpora([folder / name for name in (*WASSA, *others)], folder / GOLD, recipe)
