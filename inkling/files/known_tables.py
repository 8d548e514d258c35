"""Two published kinds of labelled table that cannot be learned from as they are."""

import re
from dataclasses import replace

from ..core.demographics import MISSING
from ..core.errors import InputError
from .records import Record

# Each label, by the letter that is yes.
MBTI = {"mbti_extraversion": "e", "mbti_intuition": "n", "mbti_thinking": "t", "mbti_judging": "j"}

_TYPE = "[ei][ns][tf][jp]"
_TYPE_COLUMNS = ("mbti", "mbti_type", "mbti type", "type")
_NO_FIRST_NAME = ("the", "mr.", "mrs.", "dr.")


def adapted(records: list[Record]) -> list[Record]:
    columns = records[0].other
    if "character" in columns and "scene_id" in columns:
        return [*map(_own_lines, records)]
    for name in _TYPE_COLUMNS:
        if any(re.fullmatch(f"{_TYPE}(-[at])?", record.other.get(name, "").lower()) for record in records):
            return [_typed(record, name) for record in records]
    return records


def _own_lines(record: Record) -> Record:
    """FriendsPersona: a scene in HTML, labelled for one character, who is "Ross" here and "Ross Geller" there."""
    character = record.other["character"]
    lines = re.findall(rf"<b>{re.escape(character)}</b>:(.*?)(?=<br>|$)", record.text, re.IGNORECASE | re.DOTALL)
    spoken = re.sub(r"\([^)]*\)|\[[^\]]*\]", " ", " ".join(lines))  # without stage directions
    first = character.lower().partition(" ")[0]
    return replace(record, text=spoken, author=character.lower() if first in _NO_FIRST_NAME else first, other={})


def _typed(record: Record, column: str) -> Record:
    """On the forums that such tables come from, people name their own type, which would give the label away."""
    letters = record.other[column].lower()
    if letters not in MISSING and not re.fullmatch(f"{_TYPE}(-[at])?", letters):
        raise InputError("invalid_label", f"{record.place}: {column} is not a type of four letters, such as INFP.")
    labels = {name: "" if letters in MISSING else "ny"[yes in letters[:4]] for name, yes in MBTI.items()}
    text = re.sub(
        rf"\b(?:{_TYPE}|[eix][nsx][tfx][jpx])(?:-[at])?'?s?\b",
        "type",
        record.text.replace("|||", " "),
        flags=re.IGNORECASE,
    )
    other = {name: cell for name, cell in record.other.items() if name != column}
    return replace(record, text=text, labels=record.labels | labels, other=other)
