"""Features, computed once. They are kept by a hash of the texts and of all that decides them."""

import hashlib
import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import NamedTemporaryFile

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file, save
from tqdm import tqdm

from ..core import cache_folder
from ..core.traits import Floats
from ..scoring.windows import Window
from .method import Arrays, Method

_CHUNK = 500  # windows in a file, which is what a stopped run can lose


def digest(*things: object) -> str:
    whole = hashlib.sha256()
    for thing in things:
        whole.update(thing.tobytes() if isinstance(thing, np.ndarray) else ascii(thing).encode())
    return whole.hexdigest()[:24]


def once(key: str, compute: Callable[[], Arrays]) -> Arrays:
    folder = cache_folder.path() / "features"
    path = folder / f"{key}.safetensors"
    with suppress(OSError, SafetensorError):
        kept = load_file(path)
        if kept.pop("digest").tobytes().decode() == digest(*map(kept.get, sorted(kept))):
            os.utime(path)
            return kept
    arrays = {name: each.copy("C") for name, each in compute().items()}
    mark = np.frombuffer(digest(*map(arrays.get, sorted(arrays))).encode(), np.uint8)
    with suppress(OSError):  # a cache may be read-only or full
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        for old in filter(cache_folder.is_unused, list(folder.iterdir())):
            old.unlink()
        with NamedTemporaryFile(dir=folder, delete=False) as partial:
            partial.write(save({**arrays, "digest": mark}))
        Path(partial.name).replace(path)
    return arrays


def features(method: Method, identity: str, windows: Sequence[Window]) -> Floats:
    code = [(Path(__file__).parent / name).read_bytes() for name in method.SOURCES]
    chunks = []
    with tqdm(desc="Reading", total=len(windows), unit="window", delay=2, disable=None, leave=False) as bar:
        for start in range(0, len(windows), _CHUNK):
            own = windows[start : start + _CHUNK]
            key = digest(identity, code, [window.text for window in own])
            chunks.append(once(key, lambda own=own: {"read": np.array([*map(method.read, own)])})["read"])  # type: ignore[misc]
            bar.update(len(own))
    return np.concatenate(chunks)
