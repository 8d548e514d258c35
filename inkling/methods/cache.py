"""Caches features on disk, under a hash of the texts and of everything else that decides them."""

import hashlib
import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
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

_WINDOWS_PER_FILE = 500  # the most work that a stopped run can lose


def digest(*parts: object) -> str:
    hasher = hashlib.sha256()
    for part in parts:
        hasher.update(part.tobytes() if isinstance(part, np.ndarray) else ascii(part).encode())
    return hasher.hexdigest()[:24]


def _checksum(arrays: Arrays) -> str:
    return digest(*(arrays[name] for name in sorted(arrays)))


def load_or_compute(key: str, compute: Callable[[], Arrays]) -> Arrays:
    """Return the arrays cached under `key`. If they are missing or damaged, compute them and cache them."""
    folder = cache_folder.path() / "features"
    path = folder / f"{key}.safetensors"
    with suppress(OSError, SafetensorError):
        cached = load_file(path)
        stored_checksum = cached.pop("digest").tobytes().decode()
        if stored_checksum == _checksum(cached):
            os.utime(path)  # files that go unused are deleted
            return cached
    arrays = {name: array.copy("C") for name, array in compute().items()}
    checksum = np.frombuffer(_checksum(arrays).encode(), np.uint8)
    with suppress(OSError):  # a cache may be read-only or full
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        for unused in filter(cache_folder.is_unused, list(folder.iterdir())):
            unused.unlink()
        with NamedTemporaryFile(dir=folder, delete=False) as temporary:
            temporary.write(save({**arrays, "digest": checksum}))
        Path(temporary.name).replace(path)
    return arrays


def features(method: Method, identity: str, windows: Sequence[Window]) -> Floats:
    """Return `method.read` of each window: [windows, features]. `identity` is a hash of the method's configuration."""
    chunks = []
    with tqdm(desc="Reading", total=len(windows), unit="window", delay=2, disable=None, leave=False) as bar:
        for start in range(0, len(windows), _WINDOWS_PER_FILE):
            chunk = windows[start : start + _WINDOWS_PER_FILE]
            key = digest(identity, method.version, [window.text for window in chunk])
            chunks.append(load_or_compute(key, partial(_read_windows, method, chunk))["read"])
            bar.update(len(chunk))
    return np.concatenate(chunks)


def _read_windows(method: Method, windows: Sequence[Window]) -> Arrays:
    return {"read": np.array([method.read(window) for window in windows])}
