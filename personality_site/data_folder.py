"""The data folder holds the SQLite database and the secret key."""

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
    """Create what is missing, and make everything private to its owner, which a restored backup may not be."""
    PATH.mkdir(mode=0o700, parents=True, exist_ok=True)
    files = [_SECRET_KEY]
    if not os.environ.get("DATABASE_URL"):
        files.append(DATABASE)
    for path in files:
        with suppress(FileExistsError):
            path.touch(mode=0o600, exist_ok=False)
    for path in (PATH, _SECRET_KEY, *PATH.glob(f"{DATABASE.name}*")):
        # A folder such as /tmp, or a volume that another user owns, is not ours to make private.
        with suppress(PermissionError, FileNotFoundError):
            mode = path.stat().st_mode
            is_open_to_others = mode & 0o077
            is_sticky = mode & stat.S_ISVTX
            if is_open_to_others and not is_sticky:
                path.chmod(mode & 0o700)
    if not secret_key():
        _SECRET_KEY.write_text(secrets.token_urlsafe(50))


def secret_key() -> str:
    """Return the stored key, which is empty until `prepare` has run. Django signs nothing with an empty key."""
    try:
        return _SECRET_KEY.read_text().strip()
    except OSError:
        return ""
