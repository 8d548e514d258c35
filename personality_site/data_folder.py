"""The folder that holds the SQLite database and the secret key."""

import os
import secrets
import stat
from contextlib import suppress
from pathlib import Path

from platformdirs import user_data_path

PATH = Path(os.environ.get("INKLING_DATA_DIR") or user_data_path("inkling", appauthor=False)).expanduser().absolute()
DATABASE = PATH / "inkling.sqlite3"
_SECRET_KEY = PATH / "secret-key"


def prepare() -> None:
    """Create what is missing, and leave all of it to its owner alone, as a restored backup may not be."""
    PATH.mkdir(mode=0o700, parents=True, exist_ok=True)
    for path in [_SECRET_KEY] if os.environ.get("DATABASE_URL") else [_SECRET_KEY, DATABASE]:
        with suppress(FileExistsError):
            path.touch(mode=0o600, exist_ok=False)
    for path in (PATH, _SECRET_KEY, *PATH.glob(f"{DATABASE.name}*")):
        # A folder such as /tmp, or a volume that another user owns, is not ours to close.
        with suppress(PermissionError, FileNotFoundError):
            if (mode := path.stat().st_mode) & 0o077 and not mode & stat.S_ISVTX:
                path.chmod(mode & 0o700)
    if not secret_key():
        _SECRET_KEY.write_text(secrets.token_urlsafe(50))


def secret_key() -> str:
    """Empty until `prepare` has run. Django refuses to sign anything with an empty key."""
    try:
        return _SECRET_KEY.read_text().strip()
    except OSError:
        return ""
