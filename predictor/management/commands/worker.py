from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.core.management.base import CommandError

from ..base import InklingCommand


class Command(InklingCommand):
    help = "Score what the site accepts, as a Celery worker. It needs REDIS_URL."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--threads", type=int, default=0, metavar="N", help="the cores to use (all)")
        parser.add_argument("--check", action="store_true", help="only tell whether a worker on this host is alive")

    def handle(self, *, threads: int, check: bool, **options: Any) -> None:
        from predictor.worker import process

        if not settings.REDIS_URL:
            raise CommandError("A worker needs REDIS_URL. Without it, `serve` does the scoring itself.")
        if threads < 0:
            raise CommandError("--threads cannot be below zero.")
        if not check:
            process.work(threads)
        elif not process.is_alive_here():
            raise CommandError("No worker on this host is alive.")
