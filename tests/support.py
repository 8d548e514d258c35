"""Running the real commands, and talking to the real server."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path
from signal import SIGKILL

import pytest

ROOT = Path(__file__).parent.parent
INPUTS = ROOT / "tests" / "inputs"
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
    start = time.monotonic()
    while not (value := condition()):
        waited = time.monotonic() - start
        assert waited < seconds, "timed out"
        time.sleep(min(0.02 + waited / 20, 0.3))  # asking takes time from what is waited for
    return value


class Process:
    """A command that runs until it is stopped, and can be started again."""

    def __init__(self, log, ready, **options):
        self.log_file, self.ready, self.options = log, ready, options

    def start(self, command, **options):
        before = len(self.log)
        with self.log_file.open("a") as log:
            self.process = subprocess.Popen(command, stdout=log, stderr=log, **self.options, **options)
        until(lambda: self.ready in self.log[before:] or not self.alive)
        assert self.ready in self.log[before:], self.log

    @property
    def alive(self):
        return self.process.poll() is None

    @property
    def log(self):
        return self.log_file.read_text() if self.log_file.exists() else ""

    def kill(self, signal=SIGKILL):
        self.process.send_signal(signal)
        return self.process.wait(60)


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
