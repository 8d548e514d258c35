"""Many rows are changed a chunk at a time, so that nobody waits long for the database's lock."""

from collections.abc import Iterable
from typing import TypeVar

Item = TypeVar("Item")

CHUNK_SIZE = 500


def chunked(items: Iterable[Item]) -> list[list[Item]]:
    whole = list(items)
    return [whole[start : start + CHUNK_SIZE] for start in range(0, len(whole), CHUNK_SIZE)]
