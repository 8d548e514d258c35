"""A questionnaire is a TOML file. `docs/studies.md` has the format."""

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
    key: dict[str, str] = Field(min_length=1)  # each trait's item numbers; R marks a reverse-scored item

    @model_validator(mode="after")
    def _check_key(self) -> Self:
        if not set(self.key) <= set(LABELS) or {NEUROTICISM, "stability"} <= set(self.key):
            raise ValueError(f"the key's traits must be among {', '.join(TRAITS)}, or {NEUROTICISM} for stability")
        for trait, entries in self.key.items():
            matches = [re.fullmatch(r"([0-9]+)R?", entry) for entry in entries.upper().split()]
            if not matches or not all(match and 1 <= int(match[1]) <= len(self.items) for match in matches):
                raise ValueError(f"key.{trait} must list items from 1 to {len(self.items)}, such as '1 6R'")
        return self

    def scores(self, answers: Sequence[int]) -> dict[str, float]:
        """Return the mean of each trait's items, converted to the trait's usual scale."""
        top = len(self.scale)
        scores = {}
        for name, entries in self.key.items():
            values = []
            for entry in entries.upper().split():
                answer = answers[int(entry.rstrip("R")) - 1]
                is_reversed = entry.endswith("R")
                if name == NEUROTICISM:  # it is reported as its opposite, stability
                    is_reversed = not is_reversed
                values.append(top + 1 - answer if is_reversed else answer)
            trait = "stability" if name == NEUROTICISM else name
            scores[trait] = round(1 + (mean(values) - 1) * (TRAITS[trait].top - 1) / (top - 1), 4)
        return {trait: scores[trait] for trait in TRAITS if trait in scores}


@cache
def offered() -> dict[str, Questionnaire]:
    """Return the built-in questionnaires and the site's own, by the names of their files."""
    folders = [Path(__file__).with_name("questionnaires")]
    if settings.INKLING_QUESTIONNAIRES:
        site_folder = Path(settings.INKLING_QUESTIONNAIRES)
        if not (site_folder.is_dir() and any(site_folder.glob("*.toml"))):
            raise InklingError("INKLING_QUESTIONNAIRES must be a folder with .toml files.")
        folders.append(site_folder)
    return {path.stem.lower(): _read(path) for folder in folders for path in sorted(folder.glob("*.toml"))}


def _read(path: Path) -> Questionnaire:
    if not re.fullmatch(r"[\w-]{1,40}", path.stem, re.ASCII):
        raise InklingError(f"The name of the questionnaire {path} may have only 40 letters, digits and hyphens.")
    try:
        return Questionnaire.model_validate(tomllib.loads(path.read_text(encoding="utf-8-sig")))
    except ValueError as error:
        cause = describe(error) if isinstance(error, ValidationError) else error
        raise InklingError(f"The questionnaire {path} is not valid. {cause}.") from None
