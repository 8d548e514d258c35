"""The folder for what can be worked out again."""

import os
import time
from pathlib import Path

from platformdirs import user_cache_path

_UNUSED_DAYS = 30


def path() -> Path:
    return (
        Path(os.environ.get("INKLING_CACHE_DIR") or user_cache_path("inkling", appauthor=False)).expanduser().absolute()
    )


def is_unused(entry: Path) -> bool:
    return entry.stat().st_mtime < time.time() - _UNUSED_DAYS * 86400
