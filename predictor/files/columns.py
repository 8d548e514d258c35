"""What a table's column names mean."""

import re
from pathlib import Path

from ..scoring.demographics import FIELDS
from ..scoring.errors import InputError
from ..scoring.traits import TRAITS

NEUROTICISM = "neuroticism"  # the opposite pole of stability
LABELS = (*TRAITS, NEUROTICISM)

# Each role's names, best first. Essays has one row per author, so its author column is an id as well.
_NAMES: dict[str, tuple[str, ...]] = {
    "text": ("text", "essay"),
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


def find(header: list[str], path: Path) -> dict[str, int]:
    """Where each role's column is."""
    names = [_plain(name) for name in header]
    places = {}
    for role, known in _NAMES.items():
        name = next((name for name in map(_plain, known) if name in names), None)
        if name is None:
            continue
        if names.count(name) > 1:
            raise InputError("ambiguous_column", f"{path} has more than one '{role}' column. Rename all but one.")
        places[role] = names.index(name)
    return places
