"""The demographic prompt of Li and Weng (2022). Training and scoring both build it here."""

from .demographics import CATEGORIES, Demographics


def build_prompt(demographics: Demographics) -> str:
    """One sentence from whichever fields are given, or nothing when none is."""
    if not demographics:
        return ""
    phrases = {
        field: CATEGORIES[field][value].phrase if field in CATEGORIES else f"{field} is {value}"
        for field, value in demographics.items()
    }
    rest = [phrases[field] for field in ("education", "race", "age", "income") if field in phrases]
    return ", ".join([phrases.get("gender", "A person"), *rest]) + "."
