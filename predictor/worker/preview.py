"""The worker's side of a preview, which comes over the channel layer and lives in memory alone."""

from uuid import UUID
from weakref import WeakValueDictionary

from inkling.core.validation import Entry
from inkling.scoring.reading import Reading
from inkling.scoring.scorer import Scorer

from ..shared import notices
from . import claims, failures, scheduler


def channel_of(worker: str) -> str:
    return f"inkling.previews.{worker}"


class _Preview:
    def __init__(self, key: UUID, entries: list[Entry]) -> None:
        self.key, self._entries, self.wanted = key, entries, True
        self._reading: Reading | None = None

    def step(self, scorer: Scorer) -> bool:
        if not self.wanted:
            return False
        try:
            self._reading = reading = self._reading or scorer.begin(self._entries)
            reading.step()
            if reading.done:
                notices.publish(self.key, {"scores": reading.scores()})
            return not reading.done
        except Exception as error:
            failures.log(error)
            notices.publish(self.key, {"error": failures.FAILURE.as_json()})
            return False


async def listen() -> None:
    """A message with entries asks for their scores, and one with its id alone withdraws it."""
    previews: WeakValueDictionary[str, _Preview] = WeakValueDictionary()
    async for message in notices.received(channel_of(claims.WORKER)):
        if "entries" in message:
            previews[message["id"]] = preview = _Preview(UUID(message["id"]), [Entry(*e) for e in message["entries"]])
            scheduler.enqueue(preview, scheduler.Urgency.PREVIEW)
        elif unwanted := previews.get(message["id"]):
            unwanted.wanted = False
