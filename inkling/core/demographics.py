"""The five optional facts about an author: read from a code or a word, and given to a head as numbers."""

import math
import re
import unicodedata
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np

from .errors import InputError
from .traits import Floats

Field = Literal["gender", "education", "race", "age", "income"]
FIELDS: tuple[Field, ...] = get_args(Field)
Demographics = dict[str, int]  # categories by their WASSA code; a field that was not given is absent

MIN_AGE, MAX_AGE = 10, 120
MAX_INCOME = 1_000_000_000
MISSING = {"", "-", "?", "na", "n/a", "#n/a", "nan", "none", "null", "unknown", "prefer not to say"}


@dataclass(frozen=True)
class Category:
    label: str
    phrase: str  # as the prompt says it
    aliases: tuple[str, ...] = ()


CATEGORIES: dict[str, dict[int, Category]] = {
    "gender": {
        1: Category("male", "A male", ("m", "man")),
        2: Category("female", "A female", ("f", "woman")),
        5: Category("other", "A person of another gender", ("non-binary",)),
    },
    "education": {
        1: Category("less than high school", "with less than high school education"),
        2: Category("high school", "with high school education", ("high school diploma",)),
        3: Category("technical or vocational school", "with vocational education", ("technical", "vocational")),
        4: Category("some college", "with some college education"),
        5: Category("associate degree", "with an associate degree", ("associate", "associate's", "associate's degree")),
        6: Category("bachelor's degree", "with a bachelor's degree", ("bachelor", "bachelor's", "bachelor degree")),
        7: Category(
            "postgraduate or professional degree",
            "with a postgraduate degree",
            ("postgraduate", "postgraduate degree", "master", "master's", "master's degree", "doctorate", "phd"),
        ),
    },
    "race": {
        1: Category("White", "race is White"),
        2: Category("Hispanic or Latino", "race is Hispanic or Latino", ("hispanic", "latino", "latina")),
        3: Category("Black or African American", "race is Black", ("black", "african american")),
        4: Category("Native American", "race is Native American"),
        5: Category("Asian or Pacific Islander", "race is Asian or Pacific Islander", ("asian", "pacific islander")),
        6: Category("other", "race is other"),
    },
}

# Commas or spaces group thousands. "50.000" could be fifty or fifty thousand, so it is not a number here.
_NUMBER = re.compile(r"(?![1-9]\d{0,2}\.\d{3}$)(\d{1,3}(?:[, ]\d{3})+|\d+)(?:\.(\d+)|,(\d{1,2}))?", re.ASCII)
_EXPONENT = re.compile(r"\d(\.\d+)?e\+?\d\d?", re.ASCII)  # as R and spreadsheets write 100000


def parse(given: object, fields: Collection[str]) -> Demographics:
    """Check the `fields` that a model reads. The others are dropped unread, so nothing can store them."""
    if given is None:
        return {}
    if not isinstance(given, Mapping):
        raise InputError("invalid_request", 'The demographics must be an object, such as {"age": 22}.')
    if not set(given) <= set(FIELDS):
        raise InputError("unknown_field", f"The demographics may hold only: {', '.join(FIELDS)}.")
    values = {field: _tidy(given.get(field)) for field in FIELDS if field in fields}
    return {field: _parse_value(field, value) for field, value in values.items() if value not in MISSING}


def _tidy(value: object) -> str:
    return " ".join(unicodedata.normalize("NFKC", str(value)).lower().split()).removesuffix(".")


def _parse_value(field: str, value: str) -> int:
    if field == "age":
        age = number(value)
        if not MIN_AGE <= age <= MAX_AGE:
            raise InputError("invalid_age", f"Age must be a number of years from {MIN_AGE} to {MAX_AGE}.")
        return int(age)
    if field == "income":
        income = number(value.strip("$ "))
        if not 0 <= income <= MAX_INCOME:
            message = f"Income must be dollars a year, from 0 to {MAX_INCOME:,}. Write 50000 or 50,000, not 50.000."
            raise InputError("invalid_income", message)
        return round(income)
    for code, category in CATEGORIES[field].items():
        if number(value) == code or _letters(value) in map(_letters, (category.label, *category.aliases)):
            return code
    choices = ", ".join(f"{category.label} ({code})" for code, category in CATEGORIES[field].items())
    raise InputError("unknown_category", f"{field.capitalize()} must be one of: {choices}.")


def number(value: str) -> float:
    if _EXPONENT.fullmatch(value):
        return float(value)
    match = _NUMBER.fullmatch(value)
    return float(f"{re.sub('[, ]', '', match[1])}.{match[2] or match[3] or 0}") if match else math.nan


def _letters(value: str) -> str:
    return re.sub(r"[-_ '\u2019]", "", value.lower())


def merge(rows: Collection[Demographics]) -> Demographics:
    """One author's demographics from several rows: the first value given for each field."""
    return {field: value for row in reversed(list(rows)) for field, value in row.items()}


def as_numbers(demographics: Demographics) -> Floats:
    """A fixed-length vector with NaN where a field is absent. The factors give each field a like spread."""
    gender, education, race, age, income = (demographics.get(field, math.nan) for field in FIELDS)
    return np.array(
        [
            *(math.nan if math.isnan(gender) else 1.5 * (gender == code) for code in CATEGORIES["gender"]),
            *(math.nan if math.isnan(race) else 1.5 * (race == code) for code in CATEGORIES["race"]),
            education / 1.5,
            3 * math.log(age),
            1.5 * math.log(income + 5000),
        ]
    )
