"""Finds the role of a table's columns from their names. A role is text, id, author, a demographic field or a label."""

import re
from collections.abc import Mapping

from ..core.demographics import FIELDS
from ..core.errors import InputError
from ..core.traits import TRAITS

NEUROTICISM = "neuroticism"  # the opposite pole of stability
LABELS = (*TRAITS, NEUROTICISM)

# Each role's names, in order of preference. Essays has one row per author, so its author column is an id as well.
_NAMES: dict[str, tuple[str, ...]] = {
    "text": ("text", "essay", "posts", "post"),
    "id": ("id", "message_id", "#AUTHID"),
    "author": ("author", "author_id", "response_id", "#AUTHID"),
    **{field: (field,) for field in FIELDS},
    "openness": ("openness", "personality_openess", "personality_openness", "cOPN"),
    "conscientiousness": ("conscientiousness", "personality_conscientiousness", "cCON"),
    "extraversion": ("extraversion", "personality_extraversion", "cEXT"),
    "agreeableness": ("agreeableness", "personality_agreeableness", "cAGR"),
    "stability": ("stability", "personality_stability"),
    NEUROTICISM: (NEUROTICISM, "cNEU"),
    "perspective_taking": ("perspective_taking", "iri_perspective_taking"),
    "personal_distress": ("personal_distress", "iri_personal_distress"),
    "fantasy": ("fantasy", "iri_fantasy"),
    "empathic_concern": ("empathic_concern", "iri_empathatic_concern", "iri_empathic_concern"),
}


def _normalise(name: str) -> str:
    return re.sub(r"[\W_]", "", name.lower())


def has_any(cells: list[str], *roles: str) -> bool:
    """Return whether any cell is a known name for one of the roles."""
    known_names = {_normalise(name) for role in roles for name in _NAMES[role]}
    return any(_normalise(cell) in known_names for cell in cells)


def is_header(cells: list[str]) -> bool:
    return has_any(cells, "text")


def is_surely_header(cells: list[str]) -> bool:
    """Ask for a second role beside the text, because prose with the title "Essay" would pass `is_header`."""
    return is_header(cells) and len(recognise(cells)) > 1


def recognise(header: list[str]) -> dict[str, list[int]]:
    """Return, for each role in the header, the indices of the columns that have its most preferred name."""
    header_names = [_normalise(name) for name in header]
    indices_by_role = {}
    for role, known_names in _NAMES.items():
        for known_name in map(_normalise, known_names):
            if known_name in header_names:
                indices_by_role[role] = [index for index, name in enumerate(header_names) if name == known_name]
                break
    return indices_by_role


def find(header: list[str], file: object, chosen: Mapping[str, object] = {}) -> dict[str, int]:
    """Return the index of each role's column.

    `chosen` overrides what is recognised: it maps a role to a column's name, or to None to leave the role out.
    `file` is only named in error messages.
    """
    indices_by_role = recognise(header)
    for role, name in chosen.items():
        indices_by_role[role] = [index for index, cell in enumerate(header) if cell.strip() == name]
        if role not in _NAMES or (name is not None and not indices_by_role[role]):
            raise InputError("missing_column", f"Each chosen column must be in {file}, as one of: {', '.join(_NAMES)}.")
    for role, indices in indices_by_role.items():
        if len(indices) > 1:
            raise InputError("ambiguous_column", f"{file} has more than one '{role}' column. Rename all but one.")
    return {role: indices[0] for role, indices in indices_by_role.items() if indices}
