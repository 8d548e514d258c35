"""A table's own columns about its authors, as numbers."""

import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence

from ..core import demographics
from ..core.demographics import MISSING
from ..core.errors import InklingError, InputError
from ..files.columns import LABELS

_MOST_CATEGORIES = 12
_LEAST_AUTHORS = 10  # a bundle names a category, so it may not point to a few people
_NO_PROFILE = re.compile("|".join([*LABELS, r"^[cs](ext|neu|agr|con|opn)$", r"^$|^unnamed|(^|\W|_)id$"]))

Rows = Sequence[Mapping[str, str]]  # one author's
Profile = dict[str, list[str]]  # each column's categories, or none for numbers


def _value(rows: Rows, column: str) -> str:
    return next((cell for row in rows if (cell := row.get(column, "").lower()) not in MISSING), "")


def _number(value: str) -> float:
    try:
        return float(value) if math.isfinite(float(value)) else math.nan
    except ValueError:
        return demographics.number(value)


def find_profile(authors: Sequence[Rows], chosen: list[str] | None, time: str) -> Profile:
    """Unless columns are chosen: those that are the same on all of an author's rows, and are no label or id."""
    columns = list(dict.fromkeys(name for rows in authors for name in rows[0]))
    if chosen is None:
        chosen = [
            name
            for name in columns
            if name != time
            and not _NO_PROFILE.search(name)
            and all(len({row.get(name, "").lower() for row in rows} - MISSING) <= 1 for rows in authors)
        ]
    profile: Profile = {}
    for name in (each.strip().lower() for each in chosen):
        if name not in columns:
            raise InklingError(f"The recipe's profile names '{name}', which is not among: {', '.join(columns)}.")
        values = Counter(value for rows in authors if (value := _value(rows, name)))
        if values and not any(math.isnan(_number(value)) for value in values):
            profile[name] = []
        elif common := [value for value, n in values.most_common(_MOST_CATEGORIES) if n >= _LEAST_AUTHORS]:
            profile[name] = sorted(common)
    return profile


def check(row: Mapping[str, str], profile: Profile) -> None:
    for name, categories in profile.items():
        if not categories and (value := _value([row], name)) and math.isnan(_number(value)):
            raise InputError("invalid_profile", f"The column '{name}' must hold a number.")


def numbers(rows: Rows, profile: Profile) -> dict[str, float]:
    found: dict[str, float] = {}
    for name, categories in profile.items():
        value = _value(rows, name)
        found |= {f"{name} is {each}": value == each if value else math.nan for each in categories}
        found |= {} if categories else {name: _number(value)}
    return found
