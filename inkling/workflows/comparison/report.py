"""Presents a comparison as tables, for a terminal and for the HTML report."""

from itertools import combinations

from ...core.traits import Floats
from ...evaluation.metrics import METRIC_NAMES, Metrics, interval
from ...files.text_table import text_table
from .outcome import BASELINE, Comparison

Rows = list[dict[str, str]]

_CLASS_METRICS = ("accuracy", "precision", "recall", "f1")
_SCORE_METRICS = ("mae", "rmse", "r2", "pearson")
_DIFFERENCE_METRICS = ("accuracy", "f1", "mae", "pearson")
_CLASS_DESCRIPTIONS = {
    "halves": "above or below the training mean",
    "bands": "low, middle and high, cut one standard deviation from the training mean",
    "extremes": "low or high, for the rows whose label is over one standard deviation from the training mean",
}


def main_metric(comparison: Comparison) -> str:
    return "accuracy" if all(comparison.dataset.corpus.binary.values()) else "pearson"


def remarks(comparison: Comparison) -> list[str]:
    """Return the paragraphs that stand above the tables. The first describes the data, and the rest are caveats."""
    dataset, design = comparison.dataset, comparison.design
    author_count = len({author.key for author in dataset.row_authors})
    pooling = "Each row has its author's pooled score." if design.by_author else "Each text is scored alone."
    paragraphs = [
        f"{dataset.corpus.name}: {len(dataset.row_authors):,} rows by {author_count:,} authors, "
        f"in {design.folds} folds split by author. {pooling} In brackets are 95% intervals from resampling authors. "
        "The baseline says the training mean, or the majority class."
    ]
    if design.shuffle:
        paragraphs.append("The labels were SHUFFLED among the authors, so every method should be at chance.")
    if any(dataset.corpus.binary.values()):
        paragraphs.append("For yes/no labels, MAE, RMSE and R² are those of the chance of yes.")
    if not all(dataset.corpus.binary.values()):
        paragraphs.append(f"For labels on a scale, the classes are {_CLASS_DESCRIPTIONS[design.classes]}.")
    for name, run in comparison.runs.items():
        if run.remarks:
            paragraphs.append(f"{name}: {' '.join(run.remarks)}")
    return paragraphs


def tables(comparison: Comparison) -> dict[str, Rows]:
    """Return the summary tables by their titles."""
    metric = main_metric(comparison)
    return {
        "Classes, mean over the traits": _mean_rows(comparison, _CLASS_METRICS),
        "Scores, mean over the traits": _mean_rows(comparison, _SCORE_METRICS),
        "Paired differences": _difference_rows(comparison),
        f"Each trait's {METRIC_NAMES[metric]}": _trait_rows(comparison, metric),
        "Cost of all folds": _cost_rows(comparison),
    }


def method_tables(comparison: Comparison, name: str) -> list[Rows]:
    """Return all of one method's metrics for each trait, as a table for classes and a table for scores."""
    by_trait = comparison.trait_metrics[name]
    return [
        [{"trait": trait, **_cells(values, metrics)} for trait, values in by_trait.items()]
        for metrics in (_CLASS_METRICS, _SCORE_METRICS)
    ]


def as_text(comparison: Comparison) -> str:
    parts = [f"{title}:\n\n{text_table(rows)}" for title, rows in tables(comparison).items()]
    return "\n\n".join([*remarks(comparison), *parts])


def _display_name(comparison: Comparison, name: str) -> str:
    return f"{name} (has seen authors)" if comparison.runs[name].seen_authors else name


def _mean_rows(comparison: Comparison, metrics: tuple[str, ...]) -> Rows:
    return [
        {"method": _display_name(comparison, name), **_cells(means, metrics)}
        for name, means in comparison.mean_metrics.items()
    ]


def _difference_rows(comparison: Comparison) -> Rows:
    return [
        {
            "methods": f"{_display_name(comparison, first)} minus {_display_name(comparison, second)}",
            **_cells(comparison.difference(first, second), _DIFFERENCE_METRICS, sign="+"),
        }
        for first, second in combinations(comparison.runs, 2)
    ]


def _trait_rows(comparison: Comparison, metric: str) -> Rows:
    rows = []
    for trait in comparison.dataset.traits:
        row = {"trait": trait}
        for name, by_trait in comparison.trait_metrics.items():
            row[_display_name(comparison, name)] = _cell(metric, by_trait[trait][metric])
        rows.append(row)
    return rows


def _cost_rows(comparison: Comparison) -> Rows:
    return [
        {
            "method": name,
            "time": f"{run.seconds:,.0f} s",
            "peak memory": f"{run.megabytes:,.0f} MB" if run.megabytes else "not known",
        }
        for name, run in comparison.runs.items()
        if name != BASELINE
    ]


def _cells(values: Metrics, metrics: tuple[str, ...], sign: str = "") -> dict[str, str]:
    return {METRIC_NAMES[metric]: _cell(metric, values[metric], sign) for metric in metrics}


def _cell(metric: str, resampled: Floats, sign: str = "") -> str:
    """Format an estimate with its interval. With `sign="+"`, a positive estimate shows its sign too."""
    low, high = interval(resampled)
    if metric == "accuracy":
        return f"{resampled[0]:{sign}.1%} ({100 * low:.1f} to {100 * high:.1f})"
    return f"{resampled[0]:{sign}.3f} ({low:.3f} to {high:.3f})"
