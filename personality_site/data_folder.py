"""The folder that holds the database and the secret key."""

import os
import secrets
from contextlib import suppress
from pathlib import Path

from platformdirs import user_data_path

PATH = Path(os.environ.get("INKLING_DATA_DIR") or user_data_path("inkling", appauthor=False)).expanduser().absolute()
DATABASE = PATH / "inkling.sqlite3"
_SECRET_KEY = PATH / "secret-key"


def prepare() -> None:
    """Create what is missing, readable by its owner alone."""
    PATH.mkdir(mode=0o700, parents=True, exist_ok=True)
    for path in (DATABASE, _SECRET_KEY):
        with suppress(FileExistsError):
            path.touch(mode=0o600, exist_ok=False)
    if not secret_key():
        _SECRET_KEY.write_text(secrets.token_urlsafe(50))


def secret_key() -> str:
    """Empty until `prepare` has run. Django refuses to sign anything with an empty key."""
    try:
        return _SECRET_KEY.read_text().strip()
    except OSError:
        return ""
