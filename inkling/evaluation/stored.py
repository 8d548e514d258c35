"""Figures, as a bundle's `figures.json` holds them."""

from pydantic import BaseModel

from ..scoring import bundle
from ..scoring.calibration import Correlation


class TraitFigures(BaseModel):
    correlation: Correlation
    mae: float | None = None
    mae_of_mean: float | None = None
    rmse: float | None = None
    rmse_of_mean: float | None = None
    coverage: float | None = None
    width: float | None = None
    blind_coverage: float | None = None  # of the range with no text at all
    blind_width: float | None = None
    accuracy: float | None = None
    f1: float | None = None


class Figures(BaseModel):
    rows: int
    authors: int
    traits: dict[str, TraitFigures]
    tracks: dict[str, Correlation]  # mean r over the traits of PER and of IRI

    def mean(self, name: str) -> float | None:
        """Over the traits that have this figure."""
        values = [trait.correlation.r if name == "r" else getattr(trait, name) for trait in self.traits.values()]
        known = [value for value in values if value is not None]
        return sum(known) / len(known) if known else None


class Setting(BaseModel):
    corpus: str
    pooled: bool  # all of an author's texts together, rather than each text alone
    prompted: bool
    figures: Figures
    files: dict[str, Figures]  # for the authors of each training file, by its fingerprint
    kinds: dict[str, dict[str, float]]  # each trait's r, from the members of one kind alone

    @property
    def title(self) -> str:
        amount = "an author's texts pooled" if self.pooled else "one text"
        return f"{self.corpus}, {amount}, {'with demographics' if self.prompted else 'text only'}"


class CrossValidation(BaseModel):
    folds: int
    settings: list[Setting]
    left_out: dict[str, Figures] = {}  # for each corpus, from a model that learned from none of its authors

    @classmethod
    def of(cls, model: bundle.Bundle) -> "CrossValidation":
        with bundle.loading(model.folder):
            return cls.model_validate_json((model.folder / bundle.FIGURES_FILE).read_bytes())
