"""What a result has to say about its text."""

from .results import Note, TraitScore
from .traits import TRAITS

CODES = ("short_text", "repetitive", "not_validated", "unfamiliar_text")
SHORT_WORDS = 100
REPETITIVE_BELOW = 0.7  # share of fresh words


def notes_on(words: int, fresh_words: int, familiar: bool, scores: dict[str, TraitScore]) -> list[Note]:
    notes: list[Note] = []
    if words < SHORT_WORDS:
        message = "A short text moves the scores very little. A few hundred words say more."
        notes.append({"code": "short_text", "message": message})
    if fresh_words < REPETITIVE_BELOW * words:
        message = "The text repeats itself. All of it was read, but the repeats do not count as more evidence."
        notes.append({"code": "repetitive", "message": message})
    if not familiar:
        message = "The text is unlike those that the model learned from, so the scores may mean nothing."
        notes.append({"code": "unfamiliar_text", "message": message})
    elif untested := [TRAITS[trait].name.lower() for trait, score in scores.items() if not score["correlation"]]:
        message = f"Learned from another kind of writing, and not validated on this one: {', '.join(untested)}."
        notes.append({"code": "not_validated", "message": message})
    return notes


def codes_of(notes: list[Note]) -> str:
    return " ".join(note["code"] for note in notes)
