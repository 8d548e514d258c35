"""A preview reaches the worker over the channel layer, and lives only in memory."""

from uuid import UUID
from weakref import WeakValueDictionary

from inkling.core.validation import Entry
from inkling.scoring.reading import Reading
from inkling.scoring.scorer import Scorer

from ..shared import notices
from . import claims, failures
from .scheduler import Priority, scheduler


def channel_of(worker: str) -> str:
    return f"inkling.previews.{worker}"


class _PreviewJob:
    def __init__(self, key: UUID, entries: list[Entry]) -> None:
        self.key = key
        self.withdrawn = False
        self._entries = entries
        self._reading: Reading | None = None

    def step(self, scorer: Scorer) -> bool:
        if self.withdrawn:
            return False
        try:
            if self._reading is None:
                self._reading = scorer.begin(self._entries)
            reading = self._reading
            reading.step()
            if reading.done:
                notices.publish(self.key, {"scores": reading.scores()})
            return not reading.done
        except Exception as error:
            failures.log(error)
            notices.publish(self.key, {"error": failures.FAILURE.as_json()})
            return False


async def listen() -> None:
    """Queue a preview for each message with entries. A message with only an id withdraws that preview."""
    jobs: WeakValueDictionary[str, _PreviewJob] = WeakValueDictionary()  # a finished job drops out by itself
    async for message in notices.received(channel_of(claims.WORKER)):
        if "entries" in message:
            job = _PreviewJob(UUID(message["id"]), [Entry(*fields) for fields in message["entries"]])
            jobs[message["id"]] = job
            scheduler.enqueue(job, Priority.PREVIEW)
        elif earlier_job := jobs.get(message["id"]):
            earlier_job.withdrawn = True
