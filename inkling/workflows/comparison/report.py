"""A comparison as tables, for a terminal and for the HTML report."""

from itertools import combinations

from ...core.traits import Floats
from ...files.text_table import text_table
from .measures import NAMES, Measures
from .outcome import BASELINE, Comparison, interval

Rows = list[dict[str, str]]

_SHARES = ("accuracy", "precision", "recall", "f1")
_ERRORS = ("mae", "rmse", "r2", "pearson")
_CLASSES = {
    "halves": "above or below the training mean",
    "bands": "low, middle and high, cut one standard deviation from the training mean",
    "extremes": "low or high, for the rows whose label is over one standard deviation from the training mean",
}


def main_metric(comparison: Comparison) -> str:
    return "accuracy" if all(comparison.study.corpus.binary.values()) else "pearson"


def remarks(comparison: Comparison) -> list[str]:
    study, design = comparison.study, comparison.design
    amount = "Each row has its author's pooled score." if design.by_author else "Each text is scored alone."
    found = [
        f"{study.corpus.name}: {len(study.rows):,} rows by {len({each.key for each in study.rows}):,} authors, "
        f"in {design.folds} folds split by author. {amount} In brackets are 95% intervals from resampling authors. "
        "The baseline says the training mean, or the majority class."
    ]
    if design.shuffle:
        found.append("The labels were SHUFFLED among the authors, so every method should be at chance.")
    if any(study.corpus.binary.values()):
        found.append("For yes/no labels, MAE, RMSE and R² are those of the chance of yes.")
    if not all(study.corpus.binary.values()):
        found.append(f"For labels on a scale, the classes are {_CLASSES[design.classes]}.")
    return found + [f"{name}: {' '.join(each.remarks)}" for name, each in comparison.entrants.items() if each.remarks]


def tables(comparison: Comparison) -> dict[str, Rows]:
    names, main = list(comparison.entrants), main_metric(comparison)
    label = {name: f"{name} (has seen authors)" if comparison.entrants[name].seen_authors else name for name in names}
    return {
        "Classes, mean over the traits": [{"method": label[n], **_cells(comparison.means[n], _SHARES)} for n in names],
        "Scores, mean over the traits": [{"method": label[n], **_cells(comparison.means[n], _ERRORS)} for n in names],
        "Paired differences": [
            {
                "methods": f"{label[a]} minus {label[b]}",
                **_cells(comparison.difference(a, b), ("accuracy", "f1", "mae", "pearson"), "+"),
            }
            for a, b in combinations(names, 2)
        ],
        f"Each trait's {NAMES[main]}": [
            {"trait": trait, **{label[name]: _cell(main, comparison.traits[name][trait][main]) for name in names}}
            for trait in comparison.study.traits
        ],
        "Cost of all folds": [
            {
                "method": name,
                "time": f"{each.seconds:,.0f} s",
                "peak memory": f"{each.megabytes:,.0f} MB" if each.megabytes else "not known",
            }
            for name, each in comparison.entrants.items()
            if name != BASELINE
        ],
    }


def in_full(comparison: Comparison, name: str) -> list[Rows]:
    own = comparison.traits[name]
    return [[{"trait": trait, **_cells(own[trait], metrics)} for trait in own] for metrics in (_SHARES, _ERRORS)]


def as_text(comparison: Comparison) -> str:
    parts = [f"{title}:\n\n{text_table(rows)}" for title, rows in tables(comparison).items()]
    return "\n\n".join([*remarks(comparison), *parts])


def _cells(own: Measures, metrics: tuple[str, ...], sign: str = "") -> dict[str, str]:
    return {NAMES[metric]: _cell(metric, own[metric], sign) for metric in metrics}


def _cell(metric: str, resampled: Floats, sign: str = "") -> str:
    low, high = interval(resampled)
    if metric == "accuracy":
        return f"{resampled[0]:{sign}.1%} ({100 * low:.1f} to {100 * high:.1f})"
    return f"{resampled[0]:{sign}.3f} ({low:.3f} to {high:.3f})"
