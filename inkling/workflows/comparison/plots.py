"""Draws a comparison's plots as SVG."""

import math
from collections.abc import Mapping

from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ...core.traits import Floats
from ...evaluation.metrics import METRIC_NAMES, interval
from ...evaluation.plots import ACCENT, GREY, STYLE, WASH, svg_of
from .outcome import BASELINE, Comparison

_STYLE = STYLE | {"text.parse_math": False}
_COLUMNS = 3


def _dot_plot(axes: Axes, by_method: Mapping[str, Floats], label: str) -> None:
    """Draw a dot with its 95% interval for each method, and a dashed line for the baseline."""
    names = [name for name in by_method if name != BASELINE]
    for row, name in enumerate(names):
        axes.plot(interval(by_method[name]), [row, row], color=WASH, lw=6, solid_capstyle="butt")
        axes.plot(by_method[name][0], row, "o", color=ACCENT)
    axes.axvline(by_method[BASELINE][0], color=GREY, lw=0.8, ls="--")
    axes.set_yticks(range(len(names)), [name if len(name) < 25 else f"…{name[-23:]}" for name in names])
    axes.set(xlabel=label, ylim=(len(names) - 0.5, -0.5))
    axes.locator_params("x", nbins=5)


@rc_context(_STYLE)
def overview(comparison: Comparison) -> str:
    figure = Figure((10, 0.6 + 0.3 * len(comparison.runs)), layout="constrained")
    for axes, metric in zip(figure.subplots(1, 3, sharey=True), ("accuracy", "pearson", "rmse"), strict=True):
        by_method = {name: means[metric] for name, means in comparison.mean_metrics.items()}
        _dot_plot(axes, by_method, f"Mean {METRIC_NAMES[metric]}")
    return svg_of(figure)


@rc_context(_STYLE)
def by_trait(comparison: Comparison, metric: str) -> str:
    traits = comparison.dataset.traits
    rows = math.ceil(len(traits) / _COLUMNS)
    figure = Figure((10, rows * (0.8 + 0.3 * len(comparison.runs))), layout="constrained")
    for index, trait in enumerate(traits):
        axes = figure.add_subplot(rows, _COLUMNS, index + 1, title=trait.replace("_", " "))
        by_method = {name: comparison.trait_metrics[name][trait][metric] for name in comparison.runs}
        _dot_plot(axes, by_method, METRIC_NAMES[metric])
        axes.tick_params(labelleft=index % _COLUMNS == 0)
    return svg_of(figure)
