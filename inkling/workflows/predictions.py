"""Scores a stream of records, on every core or on a GPU."""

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
_CUDA_WORKERS = 2
_CUDA_CHUNK_SIZE = 128  # groups that are scored together
_CHUNKS_AHEAD = 8  # for each worker; the limit keeps memory flat however long the input is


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
        """Return bare scores. A refused record gets the training mean, because the shared task cannot skip a row."""
        if isinstance(self.outcome, InputError):
            return {trait: scale.mean for trait, scale in scales.items()}
        return {trait: score["score"] for trait, score in self.outcome["scores"].items()}


class Group:
    """Holds records that are scored together: a single one, or all of an author's.

    `reading` is None if every record was refused. Otherwise the caller must finish it before asking for `predictions`.
    """

    def __init__(self, scorer: Scorer, records: list[Record], options: Options) -> None:
        self._started_at = datetime.now(UTC)
        self._records = records
        self._explain = options.explain
        self._checked = [_check(record, scorer) for record in records]
        entries = [checked for checked in self._checked if isinstance(checked, Entry)]
        self.reading = scorer.begin(entries, options.demographic_effect) if entries else None

    def predictions(self) -> list[Prediction]:
        results = iter(self.reading.results(self._explain) if self.reading else ())  # one for each accepted record
        completed_at = datetime.now(UTC)
        predictions = []
        for record, checked in zip(self._records, self._checked, strict=True):
            outcome = checked if isinstance(checked, InputError) else next(results)
            predictions.append(Prediction(record, outcome, self._started_at, completed_at))
        return predictions


def _check(record: Record, scorer: Scorer) -> Entry | InputError:
    try:
        return record.error or scorer.check(record.text, record.demographics, record.other)
    except InputError as error:
        return error


class Predictor:
    def __init__(self, bundle: Bundle, count: int, options: Options) -> None:
        """`count` is the number of records to come."""
        self._count = count
        self._options = options
        self._by_author = options.by_author or bundle.manifest.per_author
        self._scorer: Scorer
        if bundle.manifest.method == "ensemble" and count >= CUDA_FROM and _has_cuda():
            from ..engines.network import TorchEngine

            self._scorer = EnsembleScorer(bundle, TorchEngine(bundle, "cuda"))
            self._workers = _CUDA_WORKERS
            self._chunk_size = _CUDA_CHUNK_SIZE
        else:
            # A text for each core is quicker than every core on each text.
            self._workers = cores() if count >= 2 * cores() else 1
            self._scorer = open_scorer(bundle, cores() // self._workers)
            self._chunk_size = 1

    def predict(self, records: Iterable[Record]) -> Iterator[Prediction]:
        """Yield one prediction per record, in order. Unless authors are pooled, only a few are held at a time."""
        if not self._by_author:
            for (prediction,) in self._score([record] for record in records):
                yield prediction
            return
        records = list(records)
        records_by_author = defaultdict(list)
        for record in records:
            records_by_author[record.author_key].append(record)
        scored = zip(records_by_author, self._score(records_by_author.values()), strict=True)
        predictions_by_author = {author: iter(predictions) for author, predictions in scored}
        for record in records:
            yield next(predictions_by_author[record.author_key])

    def _score(self, groups: Iterable[list[Record]]) -> Iterator[list[Prediction]]:
        """Yield each group's predictions in order, while a pool of threads works on the groups that follow."""
        remaining = iter(groups)
        pending: deque[Future[list[list[Prediction]]]] = deque()
        bar = tqdm(desc="Scoring", total=self._count, unit="text", delay=2, disable=None, leave=False)
        pool = ThreadPoolExecutor(self._workers)
        try:
            while True:
                while len(pending) < _CHUNKS_AHEAD * self._workers:
                    chunk = list(islice(remaining, self._chunk_size))
                    if not chunk:
                        break
                    pending.append(pool.submit(self._score_chunk, chunk))
                if not pending:
                    return
                for predictions in pending.popleft().result():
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
