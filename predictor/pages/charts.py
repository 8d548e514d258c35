"""Counts, made ready for `parts/bars.html`."""

from collections.abc import Mapping, Sequence
from typing import Any

from inkling.core.traits import TRAITS

from .panel import axis


def bars(counts: Sequence[int]) -> dict[str, Any]:
    most = max(*counts, 1)
    return {
        "most": most,
        "width": f"{85 / len(counts):.2f}%",
        "bars": [
            {"x": f"{100 * at / len(counts):.2f}%", "y": f"{100 - 100 * n / most:.1f}%", "count": n}
            for at, n in enumerate(counts)
            if n
        ],
    }


def distributions(histograms: Mapping[str, Any]) -> list[dict[str, Any]]:
    return [
        {"trait": TRAITS[key], **each, **bars(each["counts"]), "ticks": axis(each)} for key, each in histograms.items()
    ]
