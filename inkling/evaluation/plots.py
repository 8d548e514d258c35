"""Draws an evaluation's plots as SVG, and holds the colours and style that all plots share."""

import io
import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..core.traits import TRAITS
from ..files.labels import Labels
from .metrics import Scored
from .stored import Figures

ACCENT, GREY, WASH = "#24589e", "#5a626d", "#c5d7ef"
_MAX_POINTS = 600
STYLE: Any = {
    "font.size": 9,
    "svg.fonttype": "none",
    "svg.hashsalt": "",
    "axes.spines.top": False,
    "axes.spines.right": False,
}


class _BarChart(NamedTuple):
    label: str
    metric: str  # a field of `TraitFigures`
    baseline_metric: str


_BAR_CHARTS = (
    _BarChart("RMSE, in points", "rmse", "rmse_of_mean"),
    _BarChart("Width of the 80% range", "width", "blind_width"),
)


def svg_of(figure: Figure) -> str:
    """The metadata is left out, so that the same figure always gives the same file."""
    stream = io.StringIO()
    figure.savefig(stream, format="svg", metadata={"Creator": None, "Date": None, "Format": None, "Type": None})
    return stream.getvalue()


@rc_context(STYLE)
def summary_plot(figures: Figures) -> str:
    """Plot each trait's r and, for labels on a scale, its error and its range beside those with no text."""
    traits = list(figures.traits.values())

    def column(metric: str) -> list[float]:
        values = [getattr(trait, metric) for trait in traits]
        return [math.nan if value is None else value for value in values]

    bar_charts = [chart for chart in _BAR_CHARTS if figures.mean(chart.metric) is not None]
    figure = Figure((10, 1.2 + 0.3 * len(traits)), layout="constrained")
    r_axes, *bar_axes = figure.subplots(1, 1 + len(bar_charts), sharey=True, squeeze=False)[0]
    rows = np.arange(len(traits))
    correlations = [trait.correlation for trait in traits]
    lows = [correlation.low for correlation in correlations]
    highs = [correlation.high for correlation in correlations]
    r_axes.hlines(rows, lows, highs, WASH, lw=6)
    r_axes.plot([correlation.r for correlation in correlations], rows, "o", color=ACCENT)
    r_axes.axvline(0, color=GREY, lw=0.8)
    r_axes.set_yticks(rows, [TRAITS[trait].name for trait in figures.traits])
    r_axes.set(xlabel="Pearson's r, with its 95% interval", ylim=(len(traits) - 0.5, -0.5))
    for axes, chart in zip(bar_axes, bar_charts, strict=True):
        axes.barh(rows - 0.17, column(chart.metric), 0.34, color=ACCENT, label="the model")
        axes.barh(rows + 0.17, column(chart.baseline_metric), 0.34, color=WASH, label="no text at all")
        axes.set_xlabel(chart.label)
    if bar_axes:
        figure.legend(*bar_axes[0].get_legend_handles_labels(), loc="outside upper right", ncols=2, frameon=False)
    return svg_of(figure)


@rc_context(STYLE)
def points_plot(points: Mapping[str, tuple[Scored, Labels]]) -> str:
    """Plot each trait's scores against its labels."""
    columns = min(len(points), 3)
    rows = math.ceil(len(points) / columns)
    figure = Figure((10, 2.7 * rows), layout="constrained")
    for position, (trait, (scored, labels)) in enumerate(points.items(), 1):
        axes = figure.add_subplot(rows, columns, position, title=TRAITS[trait].name)
        if labels.binary:
            _histograms(axes, scored, labels)
        else:
            _scatter(axes, scored, labels)
    return svg_of(figure)


def _histograms(axes: Axes, scored: Scored, labels: Labels) -> None:
    bins = np.histogram_bin_edges(scored.scores, 20).tolist()
    for value, name, colour in [(0, "no", GREY), (1, "yes", ACCENT)]:
        axes.hist(scored.scores[labels.values == value], bins, histtype="step", color=colour, label=name)
    axes.set(xlabel="Score", ylabel="Rows")
    axes.legend(title="Label", frameon=False)


def _scatter(axes: Axes, scored: Scored, labels: Labels) -> None:
    shown = np.random.default_rng(0).permutation(len(scored.scores))[:_MAX_POINTS]
    axes.plot(labels.values[shown], scored.scores[shown], "o", color=ACCENT, alpha=0.35, ms=3.5, mew=0)
    ends = [np.nanmin(labels.values), np.nanmax(labels.values)]
    axes.plot(ends, ends, "--", color=GREY, lw=0.8)
    axes.set(xlabel="Label", ylabel="Score")
