"""What a table's column names mean."""

import re
from collections.abc import Mapping

from ..core.demographics import FIELDS
from ..core.errors import InputError
from ..core.traits import TRAITS

NEUROTICISM = "neuroticism"  # the opposite pole of stability
LABELS = (*TRAITS, NEUROTICISM)

# Each role's names, best first. Essays has one row per author, so its author column is an id as well.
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


def _plain(name: str) -> str:
    return re.sub(r"[\W_]", "", name.lower())


def has_any(cells: list[str], *roles: str) -> bool:
    return not {_plain(name) for role in roles for name in _NAMES[role]}.isdisjoint(map(_plain, cells))


def is_header(cells: list[str]) -> bool:
    return has_any(cells, "text")


def is_surely_header(cells: list[str]) -> bool:
    """In a file that may as well be prose, which may have the title "Essay"."""
    return is_header(cells) and len(recognise(cells)) > 1


def recognise(header: list[str]) -> dict[str, list[int]]:
    """For each role, the columns that have its best name."""
    names = [_plain(name) for name in header]
    best = {role: next((name for name in map(_plain, known) if name in names), None) for role, known in _NAMES.items()}
    return {role: [at for at, each in enumerate(names) if each == name] for role, name in best.items() if name}


def find(header: list[str], file: object, chosen: Mapping[str, object] = {}) -> dict[str, int]:
    """Where each role's column is. `chosen` names the columns of some roles, or has None to leave a role out."""
    found = recognise(header)
    for role, name in chosen.items():
        found[role] = [at for at, each in enumerate(header) if each.strip() == name]
        if role not in _NAMES or (name is not None and not found[role]):
            raise InputError("missing_column", f"Each chosen column must be in {file}, as one of: {', '.join(_NAMES)}.")
    for role, places in found.items():
        if len(places) > 1:
            raise InputError("ambiguous_column", f"{file} has more than one '{role}' column. Rename all but one.")
    return {role: places[0] for role, places in found.items() if places}
