"""Records, scored."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from tqdm import tqdm

from ..scoring.errors import InputError
from ..scoring.scorer import Result, Scorer
from ..scoring.validation import Entry, validate
from .records import Record


@dataclass(frozen=True)
class Prediction:
    record: Record
    outcome: Result | InputError
    created_at: datetime
    completed_at: datetime

    def scores(self, scorer: Scorer) -> dict[str, float]:
        """Bare scores for the shared task, which has no way to skip a row: a refused one gets the training mean."""
        if isinstance(self.outcome, InputError):
            return {trait: scale.mean for trait, scale in scorer.manifest.traits.items()}
        return {trait: each["score"] for trait, each in self.outcome["scores"].items()}


def predict(scorer: Scorer, records: Sequence[Record], by_author: bool) -> Iterator[Prediction]:
    """One prediction per record, in order."""
    texts: dict[tuple[str, str], list[Record]] = defaultdict(list)
    if by_author:
        for record in records:
            texts[record.author_key].append(record)
    pooled: dict[tuple[str, str], Result] = {}

    def outcome(record: Record) -> Result | InputError:
        entry, key = _check(scorer, record), record.author_key
        if isinstance(entry, InputError):
            return entry
        if len(texts.get(key, ())) < 2:
            return scorer.score([entry])
        if key not in pooled:
            checked = [_check(scorer, other) for other in texts[key]]
            pooled[key] = scorer.score([each for each in checked if isinstance(each, Entry)])
        return pooled[key]

    for record in tqdm(records, desc="Scoring", unit="text", delay=2, disable=None, leave=False):
        started = datetime.now(UTC)
        yield Prediction(record, outcome(record), started, datetime.now(UTC))


def _check(scorer: Scorer, record: Record) -> Entry | InputError:
    try:
        return record.error or validate(record.text, record.demographics, scorer.manifest.fields)
    except InputError as error:
        return error
