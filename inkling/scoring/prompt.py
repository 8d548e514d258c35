"""The demographic prompt of Li and Weng (2022). Training and scoring both build it here."""

from typing import Literal

from ..core.demographics import CATEGORIES, Demographics

Wording = Literal["plain", "paper", "none"]

_ORDINALS = dict(enumerate(("first", "second", "third", "fourth", "fifth", "sixth", "seventh"), 1))
_BY_CODE = {"education": "with {} grade education", "race": "{} race"}  # the paper spells out the codes themselves


def build_prompt(demographics: Demographics, wording: Wording = "plain") -> str:
    """One sentence from whichever fields are given, or nothing when none is."""
    if not demographics or wording == "none":
        return ""
    phrases = {field: _phrase(field, value, wording) for field, value in demographics.items()}
    parts = [phrases.get("gender", "A person")]
    parts += [phrases[field] for field in ("education", "race", "age", "income") if field in phrases]
    if wording == "paper" and len(parts) > 2:
        parts[-2:] = [" and ".join(parts[-2:])]
    return ", ".join(parts) + "."


def _phrase(field: str, value: int, wording: Wording) -> str:
    if wording == "paper" and field in _BY_CODE:
        return _BY_CODE[field].format(_ORDINALS[value])
    return CATEGORIES[field][value].phrase if field in CATEGORIES else f"{field} is {value}"
