"""The `serve` command runs the site and, unless Redis is configured, its worker in one process."""

import asyncio
import shlex
import sys
from collections.abc import Coroutine
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

from daphne.endpoints import build_endpoint_description_strings
from daphne.server import Server, twisted_loop
from django import db
from django.conf import settings
from django.contrib.auth.models import User
from django.core.management import call_command
from django.db import connection

from inkling.core.errors import InklingError
from inkling.core.validation import language_of
from personality_site import data_folder
from personality_site.asgi import application

from .guards import wire
from .shared import database, notices, site_model
from .studies.questionnaire import offered
from .submissions import erasure, waiting
from .worker import dispatch, periodic, preview
from .worker.scheduler import scoring
from .worker.sweep import sweep

_WILDCARD_HOSTS = ("0.0.0.0", "[::]")
_MIGRATION_LOCK = 0x696E6B


class _Server(Server):  # type: ignore[misc]
    def __init__(self, host: str, port: int, greeting: str) -> None:
        limit = settings.DATA_UPLOAD_MAX_MEMORY_SIZE
        endpoints = [
            f"{endpoint}:backlog=2048" for endpoint in build_endpoint_description_strings(host=host, port=port)
        ]
        super().__init__(application, endpoints, websocket_max_message_size=limit, websocket_max_frame_size=limit)
        self.host = "127.0.0.1" if host in _WILDCARD_HOSTS else host
        self.greeting = greeting
        self.failure: str | None = None
        self._tasks: list[asyncio.Task[None]] = []

    def listen_success(self, port: Any) -> None:
        build_protocol = self.http_factory.buildProtocol

        def build_bounded_protocol(address: Any) -> Any:
            protocol = build_protocol(address)
            protocol.requestFactory = wire.BoundedRequest
            return protocol

        self.http_factory.buildProtocol = build_bounded_protocol
        self.ws_factory.protocol = wire.PacedSocket
        twisted_loop.run_in_executor(None, language_of, "So that no visitor waits for this to load.")
        print(f"Inkling is ready at http://{self.host}:{port.getHost().port}/\n{self.greeting}", flush=True)

    def listen_error(self, failure: Any) -> None:
        self._fail(f"{failure.getErrorMessage()} Choose another --port or --host.")

    def run_essential(self, work: Coroutine[None, None, None]) -> None:
        """Run a coroutine, and stop the server if it ends: without it the server would look well and answer nobody."""
        task = twisted_loop.create_task(work)
        self._tasks.append(task)  # the event loop keeps only a weak reference
        task.add_done_callback(lambda _: self._fail("The passing of notices has stopped."))

    def _fail(self, cause: str) -> None:
        self.failure = cause
        self.stop()


def serve(host: str, port: int) -> None:
    if not 0 <= port <= 65535:
        raise InklingError("The port must be from 0 to 65535.")
    if settings.INKLING_HTTPS and not settings.INKLING_PROXIES:
        raise InklingError("INKLING_HTTPS needs INKLING_PROXIES: the address of the proxy that speaks HTTPS.")
    offered()  # a faulty questionnaire stops the start, not a visitor
    if ":" in host:  # an IPv6 address
        host = f"[{host.strip('[]')}]"
    if host not in _WILDCARD_HOSTS:
        settings.ALLOWED_HOSTS.append(host)
    try:
        with database.borrowed_connection():
            _migrate()
            server = _Server(host, port, _greeting(host))
    except db.Error as error:
        raise InklingError(f"The database cannot be used: {error}") from None

    _raise_open_file_limit()
    notices.use_loop(twisted_loop)
    with ExitStack() as stack:
        stack.callback(dispatch.stop)
        if not settings.REDIS_URL:
            stack.enter_context(scoring())
            stack.enter_context(periodic.repeating(sweep))
            server.run_essential(preview.listen())
        stack.enter_context(periodic.repeating(erasure.tidy))
        server.run_essential(waiting.run())
        server.run()
    if server.failure:
        raise InklingError(server.failure)


def _migrate() -> None:
    """Migrate the database. If several web processes start together on PostgreSQL, they do so one at a time."""
    if connection.vendor == "sqlite":
        call_command("migrate", verbosity=0)
        return
    with connection.cursor() as cursor:
        cursor.execute(f"SET lock_timeout = 0; SELECT pg_advisory_lock({_MIGRATION_LOCK})")
        call_command("migrate", verbosity=0)
        cursor.execute(f"SELECT pg_advisory_unlock({_MIGRATION_LOCK}); RESET lock_timeout")


def _raise_open_file_limit() -> None:
    with suppress(ImportError, ValueError):  # Windows has no such limit, and macOS a lower one than it reports
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(hard, 65536)), hard))


def _greeting(host: str) -> str:
    place = data_folder.PATH if connection.settings_dict["NAME"] == data_folder.DATABASE else "DATABASE_URL's database"
    lines = [f"Model {site_model.bundle().version}. Submissions are stored in {place}."]
    if settings.REDIS_URL:
        lines.append(f"They are scored by workers. To start one:\n  {_program()} worker")
    if host in _WILDCARD_HOSTS:
        lines.append("List the names by which other machines reach this one in INKLING_ALLOWED_HOSTS.")
    if not User.objects.filter(is_superuser=True).exists():
        lines.append(f"To review them at /admin/, create the first administrator:\n  {_program()} createsuperuser")
    return "\n".join(lines)


def _program() -> str:
    """Return the shell command that started this process, without its arguments."""
    is_script = Path(sys.argv[0]).suffix == ".py"
    return shlex.join([sys.executable, sys.argv[0]] if is_script else [sys.argv[0]])
