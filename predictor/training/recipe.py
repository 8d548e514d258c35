"""A recipe: everything that decides a bundle, apart from the data."""

import tomllib
from pathlib import Path
from typing import Self

from pydantic import BaseModel, Field, ValidationError, model_validator

from ..scoring import demographics
from ..scoring.bundle import MAX_WINDOW_TOKENS
from ..scoring.errors import InklingError, describe
from ..scoring.traits import TRAITS

BUILT_IN = Path(__file__).parent / "recipes"


class Recipe(BaseModel, extra="forbid", frozen=True):
    """`docs/training.md` explains each key."""

    name: str = Field(pattern=r"^[\w. -]{1,60}$")
    seed: int = Field(ge=0)
    backbone: str
    revision: str | None = None
    layers: int = Field(gt=0)
    tuned_layers: int = Field(gt=0)
    window_tokens: int = Field(ge=16, le=MAX_WINDOW_TOKENS)
    half_words: int = Field(ge=0)
    fields: list[demographics.Field]
    field_dropout: float = Field(ge=0, le=1)
    punctuation: float = Field(ge=0, le=1)
    members: int = Field(gt=0)
    author_share: float = Field(ge=0.5, le=1)
    ngram_weight: float = Field(ge=0, le=0.5)
    rank: int = Field(gt=0)
    epochs: int = Field(gt=0)
    windows_per_text: int = Field(gt=0)
    authors_per_step: int = Field(gt=0)
    learning_rate: float = Field(gt=0)
    folds: int = Field(ge=2, le=20)
    scales: dict[str, tuple[float, float]] = {}

    @model_validator(mode="after")
    def _valid_scales(self) -> Self:
        for trait, (low, high) in self.scales.items():
            if trait not in TRAITS or low >= high:
                raise ValueError(f"scales.{trait} must name a trait and give [lowest, highest]")
        return self

    def all_scales(self) -> dict[str, tuple[float, float]]:
        return {key: self.scales.get(key, (1, trait.top)) for key, trait in TRAITS.items()}


def load_recipe(name_or_file: str) -> Recipe:
    """A file needs only the keys in which it differs from the default recipe."""
    built_in = {path.stem: path for path in BUILT_IN.glob("*.toml")}
    path = built_in.get(name_or_file, Path(name_or_file))
    if not path.is_file():
        raise InklingError(f"The recipe {name_or_file} is neither a file nor one of: {', '.join(built_in)}.")
    default = tomllib.loads(built_in["default"].read_text(encoding="utf-8"))
    try:
        own = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        if own.get("backbone", default["backbone"]) != default["backbone"]:
            del default["revision"]
        return Recipe.model_validate({**default, "name": path.stem, **own})
    except ValidationError as error:
        raise InklingError(f"The recipe {path} is not valid. {describe(error)}.") from error
    except ValueError as error:
        raise InklingError(f"The recipe {path} is not valid TOML: {error}.") from error
