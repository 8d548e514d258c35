"""Changing many rows a part at a time, so that nobody waits long for the database's lock."""

from collections.abc import Iterable
from typing import TypeVar

Item = TypeVar("Item")

SIZE = 500


def parts_of(items: Iterable[Item]) -> list[list[Item]]:
    whole = list(items)
    return [whole[start : start + SIZE] for start in range(0, len(whole), SIZE)]
