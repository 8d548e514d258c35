"""Questionnaires, which are data files. `docs/studies.md` has the format."""

import re
import tomllib
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from statistics import mean
from typing import Self

from django.conf import settings
from pydantic import BaseModel, Field, ValidationError, model_validator

from inkling.core.errors import InklingError, describe
from inkling.core.traits import TRAITS
from inkling.files.columns import LABELS, NEUROTICISM

DEFAULT = "tipi"


class Questionnaire(BaseModel, extra="forbid"):
    title: str
    credit: str
    stem: str = ""
    scale: list[str] = Field(min_length=2)  # the words for each answer, from 1 up
    items: list[str] = Field(min_length=1)
    key: dict[str, str] = Field(min_length=1)

    @model_validator(mode="after")
    def _coherent(self) -> Self:
        if not set(self.key) <= set(LABELS) or {NEUROTICISM, "stability"} <= set(self.key):
            raise ValueError(f"the key's traits must be among {', '.join(TRAITS)}, or {NEUROTICISM} for stability")
        for trait, entries in self.key.items():
            numbers = [re.fullmatch(r"([0-9]+)R?", each) for each in entries.upper().split()]
            if not numbers or not all(each and 1 <= int(each[1]) <= len(self.items) for each in numbers):
                raise ValueError(f"key.{trait} must list items from 1 to {len(self.items)}, such as '1 6R'")
        return self

    def scores(self, answers: Sequence[int]) -> dict[str, float]:
        """The mean of each trait's items, put onto the trait's usual scale."""
        top, found = len(self.scale), {}
        for name, entries in self.key.items():
            own = [(answers[int(each.rstrip("R")) - 1], each.endswith("R")) for each in entries.upper().split()]
            average = mean(top + 1 - answer if reverse != (name == NEUROTICISM) else answer for answer, reverse in own)
            trait = "stability" if name == NEUROTICISM else name
            found[trait] = round(1 + (average - 1) * (TRAITS[trait].top - 1) / (top - 1), 4)
        return {trait: found[trait] for trait in TRAITS if trait in found}


@cache
def offered() -> dict[str, Questionnaire]:
    """By the names of their files."""
    own = settings.INKLING_QUESTIONNAIRES
    if own and not (Path(own).is_dir() and any(Path(own).glob("*.toml"))):
        raise InklingError("INKLING_QUESTIONNAIRES must be a folder with .toml files.")
    folders = [Path(__file__).with_name("questionnaires"), *([Path(own)] if own else [])]
    return {path.stem.lower(): _read(path) for folder in folders for path in sorted(folder.glob("*.toml"))}


def _read(path: Path) -> Questionnaire:
    if not re.fullmatch(r"[\w-]{1,40}", path.stem, re.ASCII):
        raise InklingError(f"The name of the questionnaire {path} may have only 40 letters, digits and hyphens.")
    try:
        return Questionnaire.model_validate(tomllib.loads(path.read_text(encoding="utf-8-sig")))
    except ValueError as error:
        cause = describe(error) if isinstance(error, ValidationError) else error
        raise InklingError(f"The questionnaire {path} is not valid. {cause}.") from None
