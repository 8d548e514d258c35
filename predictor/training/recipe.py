"""A recipe: everything that decides a bundle, apart from the data."""

import tomllib
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import BaseModel, Field, ValidationError, model_validator

from ..scoring import demographics
from ..scoring.bundle import MAX_WINDOW_TOKENS
from ..scoring.errors import InklingError, describe
from ..scoring.prompt import Wording
from ..scoring.traits import TRAITS

_BUILT_IN = {path.stem: path for path in sorted((Path(__file__).parent / "recipes").glob("*.toml"))}


class Recipe(BaseModel, extra="forbid", frozen=True):
    """`docs/training.md` explains each key."""

    name: str = Field(pattern=r"^[\w. -]{1,60}$")
    seed: int = Field(ge=0)
    backbone: str
    revision: str | None = None
    layers: int = Field(ge=0)
    tuning: Literal["adapters", "full"]
    tuned_layers: int = Field(gt=0)
    window_tokens: int = Field(ge=16, le=MAX_WINDOW_TOKENS)
    half_words: int = Field(ge=0)
    fields: list[demographics.Field]
    prompt: Wording
    numbers: bool
    field_dropout: float = Field(ge=0, le=1)
    punctuation: float = Field(ge=0, le=1)
    members: int = Field(gt=0)
    author_share: float = Field(ge=0.5, le=1)
    ngram_weight: float = Field(ge=0, le=0.5)
    rank: int = Field(gt=0)
    epochs: int = Field(ge=0)
    windows_per_text: int = Field(gt=0)
    batch_size: int = Field(ge=2)
    learning_rate: float = Field(gt=0)
    folds: int = Field(ge=2, le=20)
    scales: dict[str, tuple[float, float]] = {}

    @model_validator(mode="after")
    def _coherent(self) -> Self:
        if self.tuning == "full" and (self.numbers or self.half_words or not self.epochs):
            raise ValueError("full tuning needs numbers = false, half_words = 0 and at least one epoch")
        for trait, (low, high) in self.scales.items():
            if trait not in TRAITS or low >= high:
                raise ValueError(f"scales.{trait} must name a trait and give [lowest, highest]")
        return self

    def all_scales(self) -> dict[str, tuple[float, float]]:
        return {key: self.scales.get(key, (1, trait.top)) for key, trait in TRAITS.items()}


def load_recipe(name_or_file: str) -> Recipe:
    """A file needs only the keys in which it differs from the built-in recipe that it `extends`."""
    path = _BUILT_IN.get(name_or_file, Path(name_or_file))
    if not path.is_file():
        raise InklingError(f"The recipe {name_or_file} is neither a file nor one of: {', '.join(_BUILT_IN)}.")
    try:
        return Recipe.model_validate(_settings(path))
    except ValidationError as error:
        raise InklingError(f"The recipe {path} is not valid. {describe(error)}.") from error
    except ValueError as error:
        raise InklingError(f"The recipe {path} is not valid TOML: {error}.") from error


def _settings(path: Path) -> dict[str, Any]:
    own = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    parent = str(own.pop("extends", "default"))
    if parent not in _BUILT_IN:
        raise InklingError(f"The recipe {path} extends {parent}, which is not one of: {', '.join(_BUILT_IN)}.")
    inherited = {} if path == _BUILT_IN["default"] else _settings(_BUILT_IN[parent])
    if "backbone" in own and own["backbone"] != inherited.get("backbone"):
        inherited.pop("revision", None)
    return {**inherited, "name": path.stem, **own}
