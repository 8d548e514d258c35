"""Records, scored on every core."""

import shutil
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import islice

from tqdm import tqdm

from ..core.errors import InputError
from ..core.results import Result
from ..core.traits import Scale
from ..core.validation import Entry
from ..engines.graph import cores
from ..files.records import Record
from ..methods.catalogue import open_scorer
from ..scoring.bundle import Bundle
from ..scoring.scorer import EnsembleScorer, Scorer

CUDA_FROM = 1000  # texts; for fewer, importing PyTorch takes longer than the CPU does


@dataclass(frozen=True)
class Options:
    by_author: bool = False
    explain: bool = False
    demographic_effect: bool = False


@dataclass(frozen=True)
class Prediction:
    record: Record
    outcome: Result | InputError
    created_at: datetime
    completed_at: datetime

    def scores(self, scales: Mapping[str, Scale]) -> dict[str, float]:
        """Bare scores for the shared task, which has no way to skip a row: a refused one gets the training mean."""
        if isinstance(self.outcome, InputError):
            return {trait: scale.mean for trait, scale in scales.items()}
        return {trait: each["score"] for trait, each in self.outcome["scores"].items()}


class Group:
    """One record, or all of an author's. If any of them can be scored there is a reading, for the caller to finish."""

    def __init__(self, scorer: Scorer, records: list[Record], options: Options) -> None:
        self._started, self._records, self._explain = datetime.now(UTC), records, options.explain
        self._checked = [_check(record, scorer) for record in records]
        entries = [each for each in self._checked if isinstance(each, Entry)]
        self.reading = scorer.begin(entries, options.demographic_effect) if entries else None

    def predictions(self) -> list[Prediction]:
        results, now = iter(self.reading.results(self._explain) if self.reading else ()), datetime.now(UTC)
        return [
            Prediction(record, each if isinstance(each, InputError) else next(results), self._started, now)
            for record, each in zip(self._records, self._checked, strict=True)
        ]


def _check(record: Record, scorer: Scorer) -> Entry | InputError:
    try:
        return record.error or scorer.check(record.text, record.demographics, record.other)
    except InputError as error:
        return error


class Predictor:
    def __init__(self, bundle: Bundle, count: int, options: Options) -> None:
        """`count` is the number of records to come."""
        self._count, self._options = count, options
        self._by_author = options.by_author or bundle.manifest.per_author
        self._scorer: Scorer
        if bundle.manifest.method == "ensemble" and count >= CUDA_FROM and _has_cuda():
            from ..engines.network import TorchEngine

            self._scorer, self._workers, self._chunk = EnsembleScorer(bundle, TorchEngine(bundle, "cuda")), 2, 128
        else:
            # A text for each core is quicker than every core on each text.
            self._workers = cores() if count >= 2 * cores() else 1
            self._scorer, self._chunk = open_scorer(bundle, cores() // self._workers), 1

    def predict(self, records: Iterable[Record]) -> Iterator[Prediction]:
        """One prediction per record, in order. Unless authors are pooled, only a few are held at a time."""
        if not self._by_author:
            for (prediction,) in self._score([record] for record in records):
                yield prediction
            return
        records, groups = list(records), defaultdict(list)
        for record in records:
            groups[record.author_key].append(record)
        scored = {key: iter(own) for key, own in zip(groups, self._score(groups.values()), strict=True)}
        yield from (next(scored[record.author_key]) for record in records)

    def _score(self, groups: Iterable[list[Record]]) -> Iterator[list[Prediction]]:
        rest = iter(groups)
        waiting: deque[Future[list[list[Prediction]]]] = deque()
        bar = tqdm(desc="Scoring", total=self._count, unit="text", delay=2, disable=None, leave=False)
        pool = ThreadPoolExecutor(self._workers)
        try:
            while True:
                while len(waiting) < 8 * self._workers and (chunk := list(islice(rest, self._chunk))):
                    waiting.append(pool.submit(self._score_chunk, chunk))
                if not waiting:
                    return
                for predictions in waiting.popleft().result():
                    bar.update(len(predictions))
                    yield predictions
        finally:
            pool.shutdown(cancel_futures=True)
            bar.close()

    def _score_chunk(self, chunk: list[list[Record]]) -> list[list[Prediction]]:
        groups = [Group(self._scorer, records, self._options) for records in chunk]
        self._scorer.finish([group.reading for group in groups if group.reading])
        return [group.predictions() for group in groups]


def _has_cuda() -> bool:
    if not shutil.which("nvidia-smi"):  # which spares other machines the import
        return False
    import torch

    return torch.cuda.is_available()
