"""Plots of figures, as SVG."""

import io
import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..core.traits import TRAITS
from ..files.labels import Labels
from .metrics import Scored
from .stored import Figures

ACCENT, GREY, WASH = "#24589e", "#5a626d", "#c5d7ef"
_MOST_POINTS = 600
STYLE: Any = {
    "font.size": 9,
    "svg.fonttype": "none",
    "svg.hashsalt": "",
    "axes.spines.top": False,
    "axes.spines.right": False,
}


def svg_of(figure: Figure) -> str:
    stream = io.StringIO()
    figure.savefig(stream, format="svg", metadata={"Creator": None, "Date": None, "Format": None, "Type": None})
    return stream.getvalue()


@rc_context(STYLE)
def summary_plot(figures: Figures) -> str:
    """Each trait's r; and, for labels on a scale, its error and its range beside those with no text."""
    traits = list(figures.traits.values())

    def column(name: str) -> list[float]:
        return [math.nan if getattr(each, name) is None else getattr(each, name) for each in traits]

    pairs = {"RMSE, in points": ("rmse", "rmse_of_mean"), "Width of the 80% range": ("width", "blind_width")}
    pairs = {label: names for label, names in pairs.items() if figures.mean(names[0]) is not None}
    figure = Figure((10, 1.2 + 0.3 * len(traits)), layout="constrained")
    first, *others = figure.subplots(1, 1 + len(pairs), sharey=True, squeeze=False)[0]
    rows = np.arange(len(traits))
    first.hlines(rows, [t.correlation.low for t in traits], [t.correlation.high for t in traits], WASH, lw=6)
    first.plot([each.correlation.r for each in traits], rows, "o", color=ACCENT)
    first.axvline(0, color=GREY, lw=0.8)
    first.set_yticks(rows, [TRAITS[trait].name for trait in figures.traits])
    first.set(xlabel="Pearson's r, with its 95% interval", ylim=(len(traits) - 0.5, -0.5))
    for axes, (label, (own, blind)) in zip(others, pairs.items(), strict=True):
        axes.barh(rows - 0.17, column(own), 0.34, color=ACCENT, label="the model")
        axes.barh(rows + 0.17, column(blind), 0.34, color=WASH, label="no text at all")
        axes.set_xlabel(label)
    if others:
        figure.legend(*others[0].get_legend_handles_labels(), loc="outside upper right", ncols=2, frameon=False)
    return svg_of(figure)


@rc_context(STYLE)
def points_plot(points: Mapping[str, tuple[Scored, Labels]]) -> str:
    """Each trait's scores against its labels."""
    columns = min(len(points), 3)
    rows = math.ceil(len(points) / columns)
    figure = Figure((10, 2.7 * rows), layout="constrained")
    for place, (trait, (scored, labels)) in enumerate(points.items(), 1):
        axes = figure.add_subplot(rows, columns, place, title=TRAITS[trait].name)
        (_histograms if labels.binary else _scatter)(axes, scored, labels)
    return svg_of(figure)


def _histograms(axes: Axes, scored: Scored, labels: Labels) -> None:
    bins = np.histogram_bin_edges(scored.scores, 20).tolist()
    for value, name, colour in [(0, "no", GREY), (1, "yes", ACCENT)]:
        axes.hist(scored.scores[labels.values == value], bins, histtype="step", color=colour, label=name)
    axes.set(xlabel="Score", ylabel="Rows")
    axes.legend(title="Label", frameon=False)


def _scatter(axes: Axes, scored: Scored, labels: Labels) -> None:
    shown = np.random.default_rng(0).permutation(len(scored.scores))[:_MOST_POINTS]
    axes.plot(labels.values[shown], scored.scores[shown], "o", color=ACCENT, alpha=0.35, ms=3.5, mew=0)
    ends = [np.nanmin(labels.values), np.nanmax(labels.values)]
    axes.plot(ends, ends, "--", color=GREY, lw=0.8)
    axes.set(xlabel="Label", ylabel="Score")
