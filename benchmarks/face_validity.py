"""Whether the shipped model agrees with what a text plainly says: `python -m benchmarks.face_validity`.

The texts in `face-validity.csv` are model-written, each plainly high or low on one trait. Nothing was trained on them.
"""

import csv
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from inkling.core.paths import SHIPPED
from inkling.core.validation import validate
from inkling.engines.cpu import cpu_scorer
from inkling.files.text_table import text_table
from inkling.scoring.bundle import Bundle
from inkling.scoring.scorer import Scorer

SUITE = Path(__file__).with_name("face-validity.csv")


class Agreement(NamedTuple):
    """For one text each is 0 or 1, and for several it is a share."""

    right_lean: float
    right_band: float
    opposite_band: float


def read_suite(path: Path = SUITE) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def agreement(scorer: Scorer, rows: Sequence[dict[str, str]]) -> dict[str, Agreement]:
    """For all of the texts, for each genre and for each trait."""
    groups: dict[str, list[Agreement]] = defaultdict(list)
    for row in rows:
        score = scorer.score([validate(row["text"], None, ())])["scores"][row["trait"]]
        is_high = row["pole"] == "high"
        found = Agreement(
            right_lean=score["lean"] > 50 if is_high else score["lean"] < 50,
            right_band=score["band"] == row["pole"],
            opposite_band=score["band"] == ("low" if is_high else "high"),
        )
        for group in ("all", row["genre"], row["trait"]):
            groups[group].append(found)
    return {group: Agreement(*map(fmean, zip(*found, strict=True))) for group, found in groups.items()}


if __name__ == "__main__":
    shares = agreement(cpu_scorer(Bundle.open(SHIPPED)), read_suite())
    table = [
        {"Texts": group, **{name: f"{share:.1%}" for name, share in found._asdict().items()}}
        for group, found in shares.items()
    ]
    print(text_table(table))
