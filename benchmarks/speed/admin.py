"""The administrators' pages over a large database. It runs after `site`, whose first result it copies."""

import sqlite3
import subprocess
import urllib.request
import uuid
from contextlib import closing
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path

from ..processes import MANAGE, serving, settings
from .interfaces import Timings
from .timing import corpus, milliseconds, seconds

ROWS = 200_000
PAGES = {
    "the queue": "",
    "a search with no match": "?q=zebra",
    "a search with filters": "?q=flood&review__exact=unreviewed&note=short_text",
    "the dashboard": "dashboard/",
}
_SIGN_IN = (
    "from django.test import Client; client = Client(); client.force_login(User.objects.create_superuser('a'));"
    "print(client.cookies['sessionid'].value)"
)


def _fill(path: Path) -> None:
    texts, now = list(corpus(1000)), datetime.now(UTC).replace(tzinfo=None)
    with closing(sqlite3.connect(path)) as database, database:
        database.row_factory = sqlite3.Row
        first = dict(database.execute("SELECT * FROM predictor_submission").fetchone())
        result = tuple(database.execute("SELECT created_at, scales, content FROM predictor_result").fetchone())
        for number in range(ROWS):
            key, created = uuid.uuid4().hex, str(now - timedelta(seconds=20 * (ROWS - number)))
            row = first | {"id": key, "created_at": created, "text": texts[number % len(texts)]}
            database.execute(f"INSERT INTO predictor_submission VALUES ({', '.join('?' * len(row))})", [*row.values()])
            columns = "created_at, scales, content, submission_id"
            database.execute(f"INSERT INTO predictor_result ({columns}) VALUES (?, ?, ?, ?)", [*result, key])


def admin(folder: Path) -> Timings:
    _fill(folder / "data" / "inkling.sqlite3")
    cookie = subprocess.check_output([*MANAGE, "shell", "-v", "0", "-c", _SIGN_IN], env=settings(folder), text=True)
    with serving(settings(folder)) as (address, _, _):
        for name, query in PAGES.items():
            url = f"http://{address}admin/predictor/submission/{query}"
            get = partial(
                urllib.request.urlopen, urllib.request.Request(url, None, {"Cookie": f"sessionid={cookie.strip()}"})
            )
            if get().url != url:
                raise RuntimeError(f"{name} was not served")
            yield f"Admin with {ROWS:,} submissions, {name}", milliseconds(seconds(get, 3))
