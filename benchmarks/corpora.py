"""The published corpora, in a folder laid out as `docs/training.md` says."""

from argparse import ArgumentParser
from pathlib import Path

from predictor.training.corpora import Corpus, load_corpora
from predictor.training.recipe import Recipe

TRAIN = "wassa2022/messages_train_ready_for_WS.tsv"
DEV = "wassa2022/messages_dev_features_ready_for_WS_2022.tsv"
GOLD = "wassa2022/goldstandard_dev_2022.tsv"
ESSAYS = "essays/essays.xlsx"


def parser(description: str | None) -> ArgumentParser:
    parser = ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="the folder that holds wassa2022/ and essays/")
    return parser


def load(folder: Path, recipe: Recipe, essays: bool) -> list[Corpus]:
    names = [TRAIN, DEV, ESSAYS] if essays else [TRAIN, DEV]
    return load_corpora([folder / name for name in names], folder / GOLD, recipe)
