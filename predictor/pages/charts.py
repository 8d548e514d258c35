"""These functions turn counts into the bar charts that `parts/bars.html` draws."""

from collections.abc import Mapping, Sequence
from typing import Any

from inkling.core.traits import TRAITS

from .panel import axis_ticks


def bars(counts: Sequence[int]) -> dict[str, Any]:
    peak = max(*counts, 1)
    return {
        "peak": peak,
        "width": f"{85 / len(counts):.2f}%",
        "bars": [
            {"x": f"{100 * index / len(counts):.2f}%", "y": f"{100 - 100 * count / peak:.1f}%", "count": count}
            for index, count in enumerate(counts)
            if count
        ],
    }


def distributions(histograms: Mapping[str, Any]) -> list[dict[str, Any]]:
    return [
        {"trait": TRAITS[key], **histogram, **bars(histogram["counts"]), "ticks": axis_ticks(histogram)}
        for key, histogram in histograms.items()
    ]
