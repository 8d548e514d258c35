"""A bundle's DeBERTa members as ONNX graphs: the engine for the CPU. It needs no PyTorch."""

import os
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from threading import get_ident

import numpy as np
import onnxruntime
from pydantic import BaseModel
from tokenizers import Tokenizer

from ..core.traits import Floats
from ..scoring.windows import Passage

INPUT = "word_vectors"
TOKENIZER_FILE = "tokenizer.json"

_CROWD_SECONDS = 0.1  # callers who have just met are likely to meet again


class Layout(BaseModel):
    """What a folder of graphs holds. Graph N is in `N.onnx`, and its table of word vectors in `N.npy`."""

    precision: str
    graphs: list[list[str]]  # the members that each one gives
    shifts: dict[str, list[float]]  # for each member, what undoes the mean error of this precision


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def session(path: Path, threads: int) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.enable_mem_pattern = False  # it would plan memory anew for each length of text
    options.add_session_config_entry("session.force_spinning_stop", "1")  # between texts, the cores are the server's
    # The fused sum and normalisation takes five times as long as the two apart.
    return onnxruntime.InferenceSession(
        path, options, providers=["CPUExecutionProvider"], disabled_optimizers=["SkipLayerNormFusion"]
    )


class GraphEngine:
    """With several `callers`, that many callers may read at once. Each then has its share of the threads."""

    def __init__(self, folder: Path, layout: Layout, threads: int, callers: int = 1) -> None:
        self.precision = layout.precision
        self.tokenizer = Tokenizer.from_file(str(folder / TOKENIZER_FILE))
        self.widths = {member: len(shift) for member, shift in layout.shifts.items()}
        self._shifts = {member: np.array(shift, np.float32) for member, shift in layout.shifts.items()}
        self._members, numbers = layout.graphs, range(len(layout.graphs))
        # Word vectors are most of the weights. Mapped from their file, only the rows in use take memory.
        self._vectors = [np.load(folder / f"{n}.npy", mmap_mode="r") for n in numbers]
        self._wide = [session(folder / f"{n}.onnx", threads) for n in numbers]
        self._narrow = (
            [session(folder / f"{n}.onnx", threads // callers) for n in numbers] if callers > 1 else self._wide
        )
        self._readers: set[int] = set()
        self._crowded_until = 0.0

    def read(self, passages: Sequence[Passage]) -> Iterator[dict[str, Floats]]:
        """Each passage is read alone: in a batch, int8 would take its scale from the others."""
        for passage in passages:
            read: dict[str, Floats] = {}
            self._readers.add(get_ident())
            if len(self._readers) > 1:
                self._crowded_until = time.monotonic() + _CROWD_SECONDS
            try:
                graphs = self._narrow if time.monotonic() < self._crowded_until else self._wide
                for members, graph, vectors in zip(self._members, graphs, self._vectors, strict=True):
                    outputs = graph.run(None, {INPUT: vectors[list(passage.ids)][None]})
                    read |= {
                        name: output[0] + self._shifts[name] for name, output in zip(members, outputs, strict=True)
                    }
            finally:
                self._readers.discard(get_ident())
            yield read
