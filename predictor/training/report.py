"""Figures as Markdown tables, which read as well in a terminal as in a model card."""

from ..files.text_table import text_table
from ..scoring.calibration import Correlation
from .figures import CrossValidation
from .metrics import Figures, TraitFigures


def figures_table(figures: Figures) -> str:
    rows = [{"trait": trait, **_cells(each)} for trait, each in figures.traits.items()]
    rows += [{"trait": f"{track} (mean r)", **_correlation(each, 4)} for track, each in figures.tracks.items()]
    return f"{figures.rows:,} rows by {figures.authors:,} authors.\n\n{text_table(rows)}"


def overview_table(validation: CrossValidation) -> str:
    rows = []
    for setting in validation.settings:
        figures = setting.figures
        mean_r = sum(each.correlation.r for each in figures.traits.values()) / len(figures.traits)
        rows.append(
            {
                "setting": setting.title,
                **{track: f"{each.r:.3f}" for track, each in figures.tracks.items()},
                "all traits": f"{mean_r:.3f}",
                **{f"{kind} alone": f"{r:.3f}" for kind, r in setting.mean_r_by_kind.items()},
            }
        )
    return f"Mean r by {validation.folds}-fold cross-validation, split by author:\n\n{text_table(rows)}"


def _correlation(correlation: Correlation, digits: int) -> dict[str, str]:
    return {"r": f"{correlation.r:.{digits}f}", "95% interval": f"{correlation.low:.2f} to {correlation.high:.2f}"}


def _cells(figures: TraitFigures) -> dict[str, str]:
    cells = _correlation(figures.correlation, 3)
    if figures.mae is not None:
        cells["MAE (of the mean)"] = f"{figures.mae:.3f} ({figures.mae_of_mean:.3f})"
        cells["RMSE (of the mean)"] = f"{figures.rmse:.3f} ({figures.rmse_of_mean:.3f})"
    if figures.coverage is not None:
        cells["in 80% range"] = f"{figures.coverage:.1%}"
    if figures.accuracy is not None:
        cells |= {"accuracy": f"{figures.accuracy:.1%}", "F1": f"{figures.f1:.3f}"}
    return cells
