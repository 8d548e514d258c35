"""A real Redis and a real PostgreSQL, on loopback."""

import os
import shutil
import socket
import subprocess
import tempfile
from itertools import count
from pathlib import Path
from signal import SIGINT

import psycopg

from .support import Process, require

_DEBIAN = sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
PATH = os.pathsep.join([*map(str, _DEBIAN), os.environ["PATH"], "/usr/sbin"])


def program(name):
    found = shutil.which(name, path=PATH)
    require(found, f"{name} is not installed")
    return found


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Redis(Process):
    """It writes every change to its folder at once, so that a test can see what would reach its disk."""

    def __init__(self, folder):
        super().__init__(folder / "log-redis", "Ready to accept")
        self.folder, self.port, self.program = folder / "redis", free_port(), program("redis-server")
        self.url = f"redis://127.0.0.1:{self.port}/0"

    def start(self):
        """Always empty."""
        shutil.rmtree(self.folder, ignore_errors=True)
        self.folder.mkdir()
        options = f"--bind 127.0.0.1 --port {self.port} --appendonly yes --appendfsync no".split()
        super().start([self.program, *options, "--dir", self.folder])


class Postgres(Process):
    def __init__(self):
        self.programs = {name: program(name) for name in ("initdb", "postgres", "pg_dump")}
        self.folder, self.port, self._numbers = Path(tempfile.mkdtemp()), free_port(), count()
        owner = {"user": "postgres"} if os.getuid() == 0 else {}  # it refuses to run as root
        if owner:
            shutil.chown(self.folder, **owner)
        super().__init__(self.folder / "log", "ready to accept connections", cwd=self.folder, **owner)
        self.url = f"postgresql://inkling@127.0.0.1:{self.port}"

    def __enter__(self):
        options = ["-D", "data", "-U", "inkling", "-A", "trust", "-E", "UTF8", "--locale", "C", "--no-sync"]
        subprocess.run([self.programs["initdb"], *options], check=True, capture_output=True, **self.options)
        self.start()
        return self

    def __exit__(self, *_):
        self.kill(SIGINT)
        shutil.rmtree(self.folder)

    def start(self):
        super().start([self.programs["postgres"], *f"-D data -h 127.0.0.1 -p {self.port} -k {self.folder}".split()])

    def create(self):
        """The address of a new, empty database."""
        name = f"site{next(self._numbers)}"
        with psycopg.connect(f"{self.url}/postgres", autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return f"{self.url}/{name}"

    def dump(self, url):
        return subprocess.check_output([self.programs["pg_dump"], url])
