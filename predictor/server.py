"""`serve`: the site and its worker in one process."""

import shlex
import sys
from pathlib import Path
from typing import Any

from daphne.endpoints import build_endpoint_description_strings
from daphne.server import Server, twisted_loop
from django.conf import settings
from django.contrib.auth.models import User
from django.core.management import call_command

from personality_site import data_folder
from personality_site.asgi import application

from . import site_model, worker
from .samples import SAMPLES
from .scoring.errors import InklingError
from .scoring.scorer import Scorer
from .scoring.validation import validate

_EVERY_ADDRESS = ("0.0.0.0", "[::]")


class _Server(Server):  # type: ignore[misc]
    def __init__(self, host: str, port: int, greeting: str) -> None:
        limit = settings.DATA_UPLOAD_MAX_MEMORY_SIZE
        endpoints = build_endpoint_description_strings(host=host, port=port)
        super().__init__(application, endpoints, websocket_max_message_size=limit, websocket_max_frame_size=limit)
        self.host, self.greeting = "127.0.0.1" if host in _EVERY_ADDRESS else host, greeting
        self.failure: str | None = None

    def listen_success(self, port: Any) -> None:
        print(f"Inkling is ready at http://{self.host}:{port.getHost().port}/\n{self.greeting}", flush=True)

    def listen_error(self, failure: Any) -> None:
        self.failure = failure.getErrorMessage()
        self.stop()


def serve(host: str, port: int) -> None:
    if not 0 <= port <= 65535:
        raise InklingError("The port must be from 0 to 65535.")
    host = f"[{host.strip('[]')}]" if ":" in host else host
    call_command("migrate", verbosity=0)
    print("Loading the model...", flush=True)
    scorer = Scorer.on_cpu(site_model.bundle())
    # The first reading is slow, and proves that the model works.
    scorer.score([validate(next(iter(SAMPLES.values())), None, ())])

    lines = [f"Model {scorer.bundle.version}. Submissions are stored in {data_folder.PATH}."]
    if host in _EVERY_ADDRESS:
        lines.append("List the names by which other machines reach this one in INKLING_ALLOWED_HOSTS.")
    else:
        settings.ALLOWED_HOSTS.append(host)
    if not User.objects.filter(is_superuser=True).exists():
        lines.append(f"To review them at /admin/, create the first administrator:\n  {_program()} createsuperuser")

    server = _Server(host, port, "\n".join(lines))
    with worker.running(scorer, twisted_loop):
        server.run()
    if server.failure:
        raise InklingError(f"{server.failure} Choose another --port or --host.")


def _program() -> str:
    is_script = Path(sys.argv[0]).suffix == ".py"
    return shlex.join([sys.executable, sys.argv[0]] if is_script else [sys.argv[0]])
