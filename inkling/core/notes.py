"""What a result has to say about its text."""

from collections.abc import Sequence

from .cleaning import REPEATS
from .results import Note, TraitScore
from .traits import TRAITS
from .wording import listed

CODES = ("short_text", "left_out", "repetitive", "not_validated", "unfamiliar_text")
SHORT_WORDS = 100


def notes_on(words: int, left_out: Sequence[str], familiar: bool, scores: dict[str, TraitScore]) -> list[Note]:
    notes: list[Note] = []
    if words < SHORT_WORDS:
        message = "A short text is weak evidence about its writer. A few hundred words say more."
        notes.append({"code": "short_text", "message": message})
    if additions := [name for name in left_out if name != REPEATS]:
        message = f"Only the writer's own prose was read. Left out: {listed(additions)}."
        notes.append({"code": "left_out", "message": message})
    if REPEATS in left_out:
        notes.append({"code": "repetitive", "message": "The text repeats itself. The repeats were left out."})
    if not familiar:
        message = "The text is unlike those that the model learned from, so the scores may mean nothing."
        notes.append({"code": "unfamiliar_text", "message": message})
    elif untested := [TRAITS[trait].name.lower() for trait, score in scores.items() if not score["correlation"]]:
        message = f"Not validated on this kind of writing: {listed(untested)}."
        notes.append({"code": "not_validated", "message": message})
    return notes


def codes_of(notes: list[Note]) -> str:
    return " ".join(note["code"] for note in notes)
