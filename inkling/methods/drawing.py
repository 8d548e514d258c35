"""Shows a C4.5 tree as indented rules and as a picture."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from textwrap import fill

from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..evaluation.plots import ACCENT, GREY, STYLE, WASH, svg_of
from .method import Arrays

_BANDS = ("low", "middle", "high")
_MAX_DRAWN_DEPTH = 4


@dataclass(frozen=True)
class Tree:
    nodes: Arrays  # from `c45.grow`
    scaling: Arrays  # from `fitted.fit_scaling`
    feature_names: Sequence[str]

    def _is_leaf(self, node: int) -> bool:
        return bool(self.nodes["feature"][node] < 0)

    def _split(self, node: int) -> tuple[str, str]:
        """Return the name of the feature that a node tests, and its threshold in the feature's original units."""
        feature = self.nodes["feature"][node]
        threshold = self.scaling["centre"][feature] + self.scaling["spread"][feature] * self.nodes["threshold"][node]
        formatted = f"{threshold:.0f}" if abs(threshold) >= 100 else f"{threshold:.3g}"
        return self.feature_names[feature], formatted

    def _majority_band(self, node: int) -> str:
        counts = self.nodes["bands"][node]
        return f"{_BANDS[counts.argmax()]} ({counts.max()} of {counts.sum()})"

    def rules(self, node: int = 0, depth: int = 0) -> Iterator[str]:
        indent = "|  " * depth
        if self._is_leaf(node):
            yield indent + self._majority_band(node)
            return
        name, threshold = self._split(node)
        for sign, child in zip(("<=", ">"), self.nodes["children"][node], strict=True):
            yield f"{indent}{name} {sign} {threshold}"
            yield from self.rules(child, depth + 1)

    @rc_context(STYLE | {"text.parse_math": False})
    def picture(self) -> str:
        """Draw the top of the tree as SVG, with its root on the left and a row for the end of each branch."""
        figure = Figure()
        axes = figure.add_axes((0, 0, 1, 1))
        _, row_count = self._draw(axes, node=0, depth=0, free_row=0)
        axes.set(xlim=(-0.6, _MAX_DRAWN_DEPTH + 0.6), ylim=(row_count - 0.3, -0.7))
        axes.axis("off")
        figure.set_size_inches(10, 0.3 + 0.5 * row_count)
        return svg_of(figure)

    def _draw(self, axes: Axes, node: int, depth: int, free_row: int) -> tuple[float, int]:
        """Draw a subtree from `free_row` downwards. Return the row of its root, and the next row that is free."""
        if self._is_leaf(node) or depth == _MAX_DRAWN_DEPTH:
            label = self._majority_band(node)
            if not self._is_leaf(node):
                label += "\nsplit further"
            _draw_box(axes, depth, free_row, label, face=WASH, edge=WASH)
            return free_row, free_row + 1

        name, threshold = self._split(node)
        child_rows = []
        for child in self.nodes["children"][node]:
            child_row, free_row = self._draw(axes, child, depth + 1, free_row)
            child_rows.append(child_row)
        row = sum(child_rows) / 2
        for sign, child_row in zip("\u2264>", child_rows, strict=True):
            axes.plot([depth, depth, depth + 1], [row, child_row, child_row], color=GREY, lw=0.8)
            axes.text(
                depth + 0.55, child_row - 0.05, f"{sign} {threshold}", color=GREY, ha="right", va="bottom", size=8
            )
        _draw_box(axes, depth, row, fill(name, 17), face="white", edge=ACCENT)
        return row, free_row


def _draw_box(axes: Axes, depth: int, row: float, label: str, face: str, edge: str) -> None:
    box = {"boxstyle": "round,pad=0.3", "fc": face, "ec": edge}
    axes.text(depth, row, label, ha="center", va="center", bbox=box, size=8)
