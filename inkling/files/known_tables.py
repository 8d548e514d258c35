"""Adapts two published kinds of table that cannot be learned from as they are: FriendsPersona and MBTI forum posts."""

import re
from dataclasses import replace

from ..core.demographics import MISSING
from ..core.errors import InputError
from .records import Record

# The four yes/no labels of an MBTI type, each with the letter that means yes.
MBTI = {"mbti_extraversion": "e", "mbti_intuition": "n", "mbti_thinking": "t", "mbti_judging": "j"}

_TYPE = "[ei][ns][tf][jp]"
_TYPE_CELL = f"{_TYPE}(-[at])?"  # such as infp or infp-t
_TYPE_MENTION = rf"\b(?:{_TYPE}|[eix][nsx][tfx][jpx])(?:-[at])?'?s?\b"  # also xNFP, INFPs and INFP's
_TYPE_COLUMNS = ("mbti", "mbti_type", "mbti type", "type")
_NOT_FIRST_NAMES = ("the", "mr.", "mrs.", "dr.")


def adapted(records: list[Record]) -> list[Record]:
    """Return the records ready for training. Those of any other kind of table come back unchanged."""
    columns = records[0].other
    if "character" in columns and "scene_id" in columns:
        return [_adapt_friends_scene(record) for record in records]
    for column in _TYPE_COLUMNS:
        if any(re.fullmatch(_TYPE_CELL, record.other.get(column, "").lower()) for record in records):
            return [_adapt_mbti_row(record, column) for record in records]
    return records


def _adapt_friends_scene(record: Record) -> Record:
    """Keep only the lines of the character for whom a scene, in HTML, is labelled.

    The author is the character's first name, because the table says "Ross" in one row and "Ross Geller" in another.
    """
    character = record.other["character"]
    lines = re.findall(rf"<b>{re.escape(character)}</b>:(.*?)(?=<br>|$)", record.text, re.IGNORECASE | re.DOTALL)
    spoken = re.sub(r"\([^)]*\)|\[[^\]]*\]", " ", " ".join(lines))  # without stage directions
    first_word = character.lower().partition(" ")[0]
    author = character.lower() if first_word in _NOT_FIRST_NAMES else first_word
    return replace(record, text=spoken, author=author, other={})


def _adapt_mbti_row(record: Record, column: str) -> Record:
    """Turn the type into four labels, and mask every type in the text.

    On the forums that such tables come from, people name their own type, which would give the label away.
    """
    letters = record.other[column].lower()
    if letters in MISSING:
        labels = dict.fromkeys(MBTI, "")
    elif re.fullmatch(_TYPE_CELL, letters):
        labels = {name: "y" if yes_letter in letters[:4] else "n" for name, yes_letter in MBTI.items()}
    else:
        raise InputError("invalid_label", f"{record.place}: {column} is not a type of four letters, such as INFP.")
    text = re.sub(_TYPE_MENTION, "type", record.text.replace("|||", " "), flags=re.IGNORECASE)
    other = {name: cell for name, cell in record.other.items() if name != column}
    return replace(record, text=text, labels=record.labels | labels, other=other)
