"""Running the real commands, and talking to the real server."""

import json
import os
import re
import sqlite3
import subprocess
import sys
import time
import urllib.error
import urllib.request
from contextlib import closing, contextmanager
from pathlib import Path

import pytest
from urllib3 import encode_multipart_formdata
from websockets.sync.client import connect

ROOT = Path(__file__).parent.parent
SHIPPED = ROOT / "models" / "default"
CORPORA = ROOT.parent / "shared" / "data"
MANAGE = [sys.executable, str(ROOT / "manage.py")]


def require(present, reason):
    """Skip on a user's machine; fail in CI."""
    if not present:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def environment(**settings):
    return {**os.environ, **{name: str(value) for name, value in settings.items()}}


def run(*arguments, program=MANAGE, cwd=None, stdin="", **settings):
    command = [*program, *map(str, arguments)]
    return subprocess.run(
        command, env=environment(**settings), cwd=cwd, input=stdin, capture_output=True, text=True, timeout=600
    )


def until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.02)
    return value


class Site:
    """`serve` in a process of its own, on a free port."""

    def __init__(self, folder, model="", program=MANAGE, **settings):
        self.folder, self.program, self.port = Path(folder), program, 0
        self.data = self.folder / "data"
        self.settings = {"INKLING_DATA_DIR": self.data, "INKLING_MODEL": model, **settings}

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.process.terminate()
        self.process.wait(30)

    def start(self):
        with (self.folder / "log").open("w") as log:
            command = [*self.program, "serve", "--port", str(self.port)]
            env = environment(**self.settings)
            self.process = subprocess.Popen(command, env=env, cwd=self.folder, stdout=log, stderr=log)
        until(lambda: "ready at" in self.log or self.process.poll() is not None)
        assert self.process.poll() is None, self.log
        self.port = int(re.search(r"ready at http://127.0.0.1:(\d+)", self.log)[1])
        self.url = f"http://127.0.0.1:{self.port}"

    def kill(self):
        self.process.kill()
        self.process.wait()

    @property
    def log(self):
        return (self.folder / "log").read_text()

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
        return until(lambda: (now := self.http(f"/api/v1/batches/{batch['id']}")[1])["status"] != "pending" and now)

    def holds(self, marker):
        """Whether any byte of the data folder, or the log, still has it."""
        return any(marker.encode() in path.read_bytes() for path in [*self.data.rglob("*"), self.folder / "log"])

    def shell(self, code):
        done = run("shell", "-v", 0, "-c", code, **self.settings)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def database(self):
        connection = sqlite3.connect(self.data / "inkling.sqlite3", isolation_level=None)
        connection.row_factory = sqlite3.Row
        return closing(connection)

    @contextmanager
    def held(self):
        """Meanwhile the database takes new rows, but refuses the worker's writes."""
        with self.database() as database:
            database.execute("CREATE TRIGGER t BEFORE UPDATE ON predictor_submission BEGIN SELECT RAISE(FAIL, ''); END")
            try:
                yield
            finally:
                database.execute("DROP TRIGGER t")

    def rows(self, key=None):
        with self.database() as database:
            rows = database.execute("SELECT * FROM predictor_submission ORDER BY created_at").fetchall()
        return [dict(row) for row in rows if key is None or row["id"] == key.replace("-", "")]


def send(socket, text, request_id="r1", **demographics):
    socket.send(json.dumps({"type": "predict", "request_id": request_id, "text": text, "demographics": demographics}))


def receive(socket):
    return json.loads(socket.recv(120))


def replies(socket):
    """Up to the next result or error."""
    received = [receive(socket)]
    while received[-1]["type"] not in ("result", "error"):
        received.append(receive(socket))
    return received


def ask(socket, text, request_id="r1", **demographics):
    send(socket, text, request_id, **demographics)
    return replies(socket)[-1]
