"""The real site, on one machine or as if on several."""

import json
import re
import sqlite3
import urllib.error
import urllib.request
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from signal import SIGKILL, SIGTERM
from uuid import UUID

import psycopg
import pytest
from psycopg.rows import dict_row
from urllib3 import encode_multipart_formdata
from websockets.sync.client import connect

from .services import Redis
from .support import MANAGE, Process, environment, run, until

MODES = ["one", "several"]
in_both_modes = pytest.mark.parametrize("site", MODES, indirect=True)

_FAIL = "BEGIN SELECT RAISE(FAIL, 'held'); END"


class Site(Process):
    """A site runs `serve` on a free port.

    With `postgres` it has a new database there, and with `workers` a Redis too.
    """

    def __init__(self, folder, model="", program=MANAGE, postgres=None, workers=0, **settings):
        self.folder, self.program, self.port = Path(folder), program, 0
        super().__init__(self.folder / "log", "ready at", cwd=self.folder)
        self.data = self.folder / "data"
        self.postgres, self.redis = postgres, Redis(self.folder) if workers else None
        self.workers = [Process(self.folder / f"log-{n}", "worker is ready", cwd=self.folder) for n in range(workers)]
        self.settings = {"INKLING_DATA_DIR": self.data, "INKLING_MODEL": model}
        if postgres:
            self.settings["DATABASE_URL"] = postgres.create()
        if self.redis:
            self.settings["REDIS_URL"] = self.redis.url
        self.settings |= settings

    def __enter__(self):
        with ExitStack() as stack:
            stack.push(self)
            if self.redis:
                self.redis.start()
            self.start()
            for worker in self.workers:
                self.revive(worker)
            stack.pop_all()
        return self

    def __exit__(self, *_):
        for process in [*self.workers, self, self.redis]:
            if hasattr(process, "process"):
                process.kill(SIGTERM if process is self else SIGKILL)

    def start(self):
        super().start([*self.program, "serve", "--port", str(self.port)], env=environment(**self.settings))
        self.port = int(re.search(r"ready at http://127.0.0.1:(\d+)", self.log)[1])
        self.url = f"http://127.0.0.1:{self.port}"

    @property
    def scorer(self):
        """This is the process that scores: the first worker, or else the site itself."""
        return self.workers[0] if self.workers else self

    def revive(self, process):
        if process is self:
            return self.start()
        folder = {"INKLING_DATA_DIR": f"{process.log_file}-data"} if self.postgres else {}  # no disk is shared
        return process.start([*self.program, "worker"], env=environment(**self.settings | folder))

    def socket(self, **options):
        return connect(f"ws://127.0.0.1:{self.port}/ws/predict/", proxy=None, max_queue=None, **options)

    def http(self, path, body=None, method=None, **headers):
        data = body if isinstance(body, bytes | None) else json.dumps(body).encode()
        try:
            response = urllib.request.urlopen(urllib.request.Request(self.url + path, data, headers, method=method))
        except urllib.error.HTTPError as error:
            response = error
        with response:
            text = response.read().decode()
        return response.status, json.loads(text) if "json" in response.headers.get("Content-Type", "") else text

    def upload(self, path, files, **fields):
        parts = {**fields, **{name: (file.name, file.read_bytes()) for name, file in files.items()}}
        body, kind = encode_multipart_formdata(parts)
        return self.http(path, body, **{"Content-Type": kind})

    def download(self, path):
        with urllib.request.urlopen(self.url + path) as response:
            return response.read()

    def finished(self, batch):
        """Wait until the batch is no longer pending, and return what the API then says of it."""

        def ended():
            _, current = self.http(f"/api/v1/batches/{batch['id']}")
            return current if current["status"] != "pending" else None

        return until(ended)

    def holds(self, marker):
        """Return whether the marker is in the data folder, in Redis's files, in a log or in any row of PostgreSQL."""
        paths = [*self.data.rglob("*"), *self.folder.glob("log*"), *self.folder.glob("redis/**/*")]
        contents = [path.read_bytes() for path in paths if path.is_file()]
        if self.postgres:
            contents += [self.postgres.dump(self.settings["DATABASE_URL"]), self.postgres.log.encode()]
        return any(marker.encode() in content for content in contents)

    def shell(self, code):
        done = run("shell", "-v", 0, "-c", code, **self.settings)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def database(self):
        if self.postgres:
            return closing(psycopg.connect(self.settings["DATABASE_URL"], autocommit=True, row_factory=dict_row))
        connection = sqlite3.connect(self.data / "inkling.sqlite3", timeout=30, isolation_level=None)
        connection.row_factory = sqlite3.Row
        return closing(connection)

    def sql(self, query):
        with self.database() as database:
            cursor = database.execute(query)
            return [dict(row) for row in cursor.fetchall()] if cursor.description else None

    @contextmanager
    def held(self):
        """Make the database take new submissions, but refuse the worker's claims, until the block ends."""
        trigger = "CREATE TRIGGER t BEFORE UPDATE OF attempts ON predictor_submission"
        if self.postgres:
            self.sql("CREATE OR REPLACE FUNCTION no() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE ''held''; END'")
        self.sql(f"{trigger} FOR EACH ROW " + ("EXECUTE FUNCTION no()" if self.postgres else _FAIL))
        try:
            yield
        finally:
            self.sql("DROP TRIGGER t ON predictor_submission" if self.postgres else "DROP TRIGGER t")

    @contextmanager
    def locked(self):
        with self.database() as database:
            database.execute("BEGIN; LOCK predictor_submission IN SHARE MODE" if self.postgres else "BEGIN IMMEDIATE")
            yield

    def rows(self, key=None):
        rows = self.sql("SELECT * FROM predictor_submission ORDER BY created_at")
        return [row for row in rows if key is None or UUID(str(row["id"])) == UUID(key)]
