"""Figures as rows of text, for a terminal, a model card and the HTML report alike."""

from collections.abc import Mapping
from statistics import mean

from ..core.traits import BIG_FIVE, TRAITS
from ..files import wassa
from ..files.text_table import text_table
from ..scoring.calibration import Correlation
from .stored import CrossValidation, Figures, TraitFigures

LEGEND = (
    "Intervals come from resampling authors. In brackets is the same figure with no text at all: "
    "for always saying the training mean, and for the middle 80% of the training authors' scores."
)


def figure_rows(figures: Figures) -> list[dict[str, str]]:
    rows = [{"trait": trait, **_cells(found)} for trait, found in figures.traits.items()]
    return rows + [{"trait": f"{track} (mean r)", **_correlation(found, 4)} for track, found in figures.tracks.items()]


def size_of(figures: Figures) -> str:
    return f"{figures.rows:,} rows by {figures.authors:,} authors."


def figures_table(figures: Figures) -> str:
    return f"{size_of(figures)}\n\n{text_table(figure_rows(figures))}"


def by_track(r: Mapping[str, float]) -> str:
    """Mean r for PER and IRI, or for all traits if they make up neither."""
    tracks = wassa.tracks_of(r).values() or [list(r)]
    return ", ".join(f"{mean(r[trait] for trait in traits):.3f}" for traits in tracks)


def overview_table(validation: CrossValidation) -> str:
    rows = []
    for setting in validation.settings:
        figures = setting.figures
        name = "ensemble" if "deberta" in setting.kinds else next(iter(setting.kinds))
        row = {"setting": setting.title, name: by_track({t: f.correlation.r for t, f in figures.traits.items()})}
        if len(setting.kinds) > 1:
            row |= {f"{kind} alone": by_track(r) for kind, r in setting.kinds.items()}
        if (accuracy := figures.mean("accuracy")) is not None:
            row["accuracy"] = f"{accuracy:.1%}"
        rows.append(row)
    title = f"Mean r by {validation.folds}-fold cross-validation, split by author (of two figures, PER and IRI):"
    return f"{title}\n\n{text_table(rows)}"


def left_out_table(validation: CrossValidation) -> str:
    """Each trait's r on each corpus, from a model that learned from none of that corpus's authors."""
    rows = []
    for corpus, figures in validation.left_out.items():
        r = {trait: found.correlation.r for trait, found in figures.traits.items()}
        row = {"corpus": corpus, "authors": f"{figures.authors:,}", "mean r": by_track(r)}
        row |= {trait: f"{value:.2f}" for trait, value in r.items() if TRAITS[trait].family == BIG_FIVE}
        if (coverage := figures.mean("coverage")) is not None:
            row["in the 80% range"] = f"{coverage:.1%}"
        rows.append(row)
    return text_table(rows)


def _correlation(correlation: Correlation, digits: int) -> dict[str, str]:
    return {"r": f"{correlation.r:.{digits}f}", "95% interval": f"{correlation.low:.2f} to {correlation.high:.2f}"}


def _cells(figures: TraitFigures) -> dict[str, str]:
    cells = _correlation(figures.correlation, 3)
    if figures.mae is not None:
        cells["MAE"] = f"{figures.mae:.3f} ({figures.mae_of_mean:.3f})"
        cells["RMSE"] = f"{figures.rmse:.3f} ({figures.rmse_of_mean:.3f})"
    if figures.coverage is not None and figures.blind_coverage is not None:
        cells["in the 80% range"] = f"{figures.coverage:.1%} ({figures.blind_coverage:.1%})"
        cells["its width"] = f"{figures.width:.2f} ({figures.blind_width:.2f})"
    if figures.accuracy is not None:
        cells |= {"accuracy": f"{figures.accuracy:.1%}", "F1": f"{figures.f1:.3f}"}
    return cells
