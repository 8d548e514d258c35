"""A tree on a trait's bands, as indented rules and as a picture."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from textwrap import fill

from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..evaluation.plots import ACCENT, GREY, STYLE, WASH, svg_of
from .method import Arrays

_BANDS = ("low", "middle", "high")
_DEPTH = 4  # of the picture


@dataclass(frozen=True)
class Tree:
    nodes: Arrays
    scaling: Arrays
    names: Sequence[str]

    def _is_leaf(self, node: int) -> bool:
        return bool(self.nodes["feature"][node] < 0)

    def _test(self, node: int) -> tuple[str, str]:
        at = self.nodes["feature"][node]
        limit = self.scaling["centre"][at] + self.scaling["spread"][at] * self.nodes["threshold"][node]
        return self.names[at], f"{limit:.0f}" if abs(limit) >= 100 else f"{limit:.3g}"

    def _verdict(self, node: int) -> str:
        counts = self.nodes["bands"][node]
        return f"{_BANDS[counts.argmax()]} ({counts.max()} of {counts.sum()})"

    def rules(self, node: int = 0, depth: int = 0) -> Iterator[str]:
        if self._is_leaf(node):
            yield "|  " * depth + self._verdict(node)
            return
        name, limit = self._test(node)
        for sign, child in zip(("<=", ">"), self.nodes["children"][node], strict=True):
            yield "|  " * depth + f"{name} {sign} {limit}"
            yield from self.rules(child, depth + 1)

    @rc_context(STYLE | {"text.parse_math": False})
    def picture(self) -> str:
        figure, ends = Figure(), [0.0]
        axes = figure.add_axes((0, 0, 1, 1))
        self._draw(axes, 0, 0, ends)
        axes.set(xlim=(-0.6, _DEPTH + 0.6), ylim=(ends[0] - 0.3, -0.7))
        axes.axis("off")
        figure.set_size_inches(10, 0.3 + 0.5 * ends[0])
        return svg_of(figure)

    def _draw(self, axes: Axes, node: int, depth: int, ends: list[float]) -> float:
        """From left to right, with a line for each end. Returns the node's line."""
        if self._is_leaf(node) or depth == _DEPTH:
            line, ends[0] = ends[0], ends[0] + 1
            label, colours = self._verdict(node) + ("" if self._is_leaf(node) else "\nsplit further"), (WASH, WASH)
        else:
            name, limit = self._test(node)
            lines = [self._draw(axes, child, depth + 1, ends) for child in self.nodes["children"][node]]
            line, label, colours = sum(lines) / 2, fill(name, 17), ("white", ACCENT)
            for sign, other in zip("\u2264>", lines, strict=True):
                axes.plot([depth, depth, depth + 1], [line, other, other], color=GREY, lw=0.8)
                axes.text(depth + 0.55, other - 0.05, f"{sign} {limit}", color=GREY, ha="right", va="bottom", size=8)
        box = {"boxstyle": "round,pad=0.3", "fc": colours[0], "ec": colours[1]}
        axes.text(depth, line, label, ha="center", va="center", bbox=box, size=8)
        return line
