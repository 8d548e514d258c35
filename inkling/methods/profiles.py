"""Turns a table's extra columns about its authors, such as their number of friends, into features."""

import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence

from ..core import demographics
from ..core.demographics import MISSING
from ..core.errors import InklingError, InputError
from ..files.columns import LABELS

_MAX_CATEGORIES = 12
_MIN_AUTHORS = 10  # a bundle names a category, so it may not point to a few people
_LABEL_OR_ID = re.compile("|".join([*LABELS, r"^[cs](ext|neu|agr|con|opn)$", r"^$|^unnamed|(^|\W|_)id$"]))

Rows = Sequence[Mapping[str, str]]  # one author's
Profile = dict[str, list[str]]  # each column's categories; a numeric column has none


def _first_value(rows: Rows, column: str) -> str:
    for row in rows:
        cell = row.get(column, "").lower()
        if cell not in MISSING:
            return cell
    return ""


def _parse_number(value: str) -> float:
    """Return NaN for anything but a finite number."""
    try:
        number = float(value)
    except ValueError:
        return demographics.number(value)
    return number if math.isfinite(number) else math.nan


def _is_constant(rows: Rows, column: str) -> bool:
    return len({row.get(column, "").lower() for row in rows} - MISSING) <= 1


def find_profile(authors: Sequence[Rows], chosen: list[str] | None, time_column: str) -> Profile:
    """Decide which columns make up the profile, and whether each holds numbers or categories.

    Unless columns are `chosen`, they are those that are the same on all of an author's rows, and are no label or id.
    """
    columns = list(dict.fromkeys(name for rows in authors for name in rows[0]))
    if chosen is None:
        chosen = [
            name
            for name in columns
            if name != time_column
            and not _LABEL_OR_ID.search(name)
            and all(_is_constant(rows, name) for rows in authors)
        ]
    profile: Profile = {}
    for name in (column.strip().lower() for column in chosen):
        if name not in columns:
            raise InklingError(f"The recipe's profile names '{name}', which is not among: {', '.join(columns)}.")
        counts = Counter(value for rows in authors if (value := _first_value(rows, name)))
        categories = [value for value, count in counts.most_common(_MAX_CATEGORIES) if count >= _MIN_AUTHORS]
        if counts and not any(math.isnan(_parse_number(value)) for value in counts):
            profile[name] = []
        elif categories:
            profile[name] = sorted(categories)
    return profile


def check(row: Mapping[str, str], profile: Profile) -> None:
    """Raise `InputError` if a numeric column holds something else."""
    for name, categories in profile.items():
        value = _first_value([row], name)
        if not categories and value and math.isnan(_parse_number(value)):
            raise InputError("invalid_profile", f"The column '{name}' must hold a number.")


def features(rows: Rows, profile: Profile) -> dict[str, float]:
    """Return an author's numbers, and their categories one-hot encoded. What is missing is NaN."""
    values: dict[str, float] = {}
    for name, categories in profile.items():
        value = _first_value(rows, name)
        if categories:
            values |= {f"{name} is {category}": value == category if value else math.nan for category in categories}
        else:
            values[name] = _parse_number(value)
    return values
