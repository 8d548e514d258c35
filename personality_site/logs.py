"""The formatter keeps private data out of the log, whichever library writes to it."""

import logging
import re
import traceback
from typing import Any

_ID = re.compile(r"[0-9a-f]{8}(-?[0-9a-f]{4}){3}-?[0-9a-f]{12}", re.IGNORECASE)
_QUERY = re.compile(r"(/[^\s?]*)\?\S+")


class Formatter(logging.Formatter):
    """Ids grant access, and query strings and exception messages may quote a text, so all three are left out."""

    def format(self, record: logging.LogRecord) -> str:
        return _QUERY.sub(r"\1", _ID.sub("ID", super().format(record)))

    def formatException(self, ei: Any) -> str:
        exception_type, _, frames = ei
        return "".join([*traceback.format_tb(frames), getattr(exception_type, "__name__", "")])
