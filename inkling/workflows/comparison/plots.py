"""A comparison's plots, as SVG."""

from collections.abc import Mapping

from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ...core.traits import Floats
from ...evaluation.plots import ACCENT, GREY, STYLE, WASH, svg_of
from .measures import NAMES
from .outcome import BASELINE, Comparison, interval

_STYLE = STYLE | {"text.parse_math": False}
_COLUMNS = 3


def _dots(axes: Axes, by_method: Mapping[str, Floats], label: str) -> None:
    """The baseline is a line."""
    own = {name: each for name, each in by_method.items() if name != BASELINE}
    for row, each in enumerate(own.values()):
        axes.plot(interval(each), [row, row], color=WASH, lw=6, solid_capstyle="butt")
        axes.plot(each[0], row, "o", color=ACCENT)
    axes.axvline(by_method[BASELINE][0], color=GREY, lw=0.8, ls="--")
    axes.set_yticks(range(len(own)), [name if len(name) < 25 else f"…{name[-23:]}" for name in own])
    axes.set(xlabel=label, ylim=(len(own) - 0.5, -0.5))
    axes.locator_params("x", nbins=5)


@rc_context(_STYLE)
def overview(comparison: Comparison) -> str:
    figure = Figure((10, 0.6 + 0.3 * len(comparison.entrants)), layout="constrained")
    for axes, metric in zip(figure.subplots(1, 3, sharey=True), ("accuracy", "pearson", "rmse"), strict=True):
        _dots(axes, {name: own[metric] for name, own in comparison.means.items()}, f"Mean {NAMES[metric]}")
    return svg_of(figure)


@rc_context(_STYLE)
def by_trait(comparison: Comparison, metric: str) -> str:
    traits = comparison.study.traits
    rows = -(-len(traits) // _COLUMNS)
    figure = Figure((10, rows * (0.8 + 0.3 * len(comparison.entrants))), layout="constrained")
    for place, trait in enumerate(traits):
        axes = figure.add_subplot(rows, _COLUMNS, place + 1, title=trait.replace("_", " "))
        _dots(axes, {name: own[trait][metric] for name, own in comparison.traits.items()}, NAMES[metric])
        axes.tick_params(labelleft=place % _COLUMNS == 0)
    return svg_of(figure)
