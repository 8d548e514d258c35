"""A recipe: everything that decides a bundle, apart from the data."""

import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, Field, ValidationError, model_validator

from ..core import demographics
from ..core.errors import InklingError, describe
from ..core.traits import TRAITS
from ..files.known_tables import MBTI
from ..scoring.bundle import MAX_WINDOW_TOKENS, MethodName
from ..scoring.prompt import Wording

BUILT_IN = {path.stem: path for path in sorted((Path(__file__).parent / "recipes").glob("*.toml"))}

_COMMON = {"name", "method", "seed", "window_tokens", "half_words", "folds", "scales"}
_METHOD_KEYS = {
    "cues": {"backbone", "revision", "learner", "bands", "lexicons", "vectors", "neighbours"},
    "cnn": {
        "backbone",
        "revision",
        "lexicons",
        "vectors",
        "neighbours",
        "members",
        "epochs",
        "batch_size",
        "learning_rate",
    },
    "probe": {"learner", "bands", "backbone", "revision", "layers"},
    "behaviour": {"learner", "bands", "lexicons", "fields", "profile", "time_format"},
}
_METHODS_ONLY = {"learner", "lexicons", "vectors", "neighbours", "bands", "profile", "time_format"}


class Recipe(BaseModel, extra="forbid", frozen=True):
    """`docs/training.md` and `docs/comparing-methods.md` explain each key."""

    name: str = Field(pattern=r"^[\w. -]{1,60}$")
    method: MethodName = "ensemble"
    seed: int = Field(ge=0)
    backbone: str
    revision: str | None = None
    layers: int = Field(ge=0)
    encoder: Literal["shipped", "ratings", "backbone"]
    encoder_layers: int = Field(gt=0)
    encoder_rate: float = Field(gt=0)
    encoder_passes: dict[str, Annotated[float, Field(ge=0)]] = {}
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
    tuning_folds: int = Field(0, ge=0)
    member_authors: int = Field(0, ge=0)
    sample_authors: int = Field(0, ge=0)
    scales: dict[str, tuple[float, float]] = {}

    learner: Literal["ridge", "logistic", "svm", "adaboost", "forest", "tree"] = "ridge"
    lexicons: list[str] = []
    vectors: str = ""
    neighbours: int = Field(0, ge=0, le=20)
    bands: Literal["three", "extremes"] = "three"
    profile: list[str] | None = None
    time_format: str = ""

    @model_validator(mode="after")
    def _coherent(self) -> Self:
        if self.tuning == "full" and (self.numbers or self.half_words or not self.epochs):
            raise ValueError("full tuning needs numbers = false, half_words = 0 and at least one epoch")
        if self.tuning == "full" and self.encoder == "ratings":
            raise ValueError('an encoder that learns from ratings needs tuning = "adapters"')
        if self.encoder == "ratings" and self.encoder_layers < self.tuned_layers:
            raise ValueError("encoder_layers must be at least tuned_layers")
        if self.tuning_folds == 1:
            raise ValueError("tuning_folds must be 0, or at least 2")
        for trait, (low, high) in self.scales.items():
            if trait not in TRAITS or low >= high:
                raise ValueError(f"scales.{trait} must name a trait and give [lowest, highest]")
        return self

    def all_scales(self) -> dict[str, tuple[float, float]]:
        scales = {key: self.scales.get(key, (1, trait.top)) for key, trait in TRAITS.items()}
        return scales | dict.fromkeys(MBTI, (0, 1))

    def relevant(self) -> set[str]:
        """The keys that this recipe's method reads."""
        if self.method in _METHOD_KEYS:
            return _COMMON | _METHOD_KEYS[self.method]
        return set(type(self).model_fields) - _METHODS_ONLY


def load_recipe(name_or_file: str) -> Recipe:
    """A file needs only the keys in which it differs from the built-in recipe that it `extends`."""
    path = BUILT_IN.get("default" if name_or_file == "ensemble" else name_or_file, Path(name_or_file))
    if not path.is_file():
        raise InklingError(f"The recipe {name_or_file} is neither a file nor one of: {', '.join(BUILT_IN)}.")
    try:
        recipe = Recipe.model_validate(_settings(path))
    except ValidationError as error:
        raise InklingError(f"The recipe {path} is not valid. {describe(error)}.") from error
    except ValueError as error:
        raise InklingError(f"The recipe {path} is not valid TOML: {error}.") from error
    return recipe if "fields" in recipe.relevant() else recipe.model_copy(update={"fields": []})


def _settings(path: Path) -> dict[str, Any]:
    """The file's keys, over those that it inherits. A file that names a method inherits that method's recipe."""
    given = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    parent = "default"
    if "extends" in given:
        parent = str(given.pop("extends"))
    elif str(given.get("method")) in _METHOD_KEYS and path not in BUILT_IN.values():
        parent = given["method"]
    if parent not in BUILT_IN:
        raise InklingError(f"The recipe {path} extends {parent}, which is not one of: {', '.join(BUILT_IN)}.")
    inherited = {} if path == BUILT_IN["default"] else _settings(BUILT_IN[parent])
    if "backbone" in given and given["backbone"] != inherited.get("backbone"):
        inherited.pop("revision", None)
    return {**inherited, "name": path.stem, **given}
