"""The folder from which an interrupted run resumes. Each file is named by a hash of what it depends on."""

import hashlib
from collections.abc import Callable, Mapping
from pathlib import Path

from safetensors.torch import load_file, save_file
from torch import Tensor

Tensors = dict[str, Tensor]


class Work:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        folder.mkdir(parents=True, exist_ok=True)

    def path(self, kind: str, *inputs: object) -> Path:
        return self.folder / f"{kind}-{hashlib.sha256(repr(inputs).encode()).hexdigest()[:20]}.safetensors"


def save(path: Path, tensors: Mapping[str, Tensor]) -> None:
    """A run that is killed leaves the whole file or none."""
    partial = path.with_suffix(".partial")
    save_file({name: tensor.detach().contiguous() for name, tensor in tensors.items()}, partial)
    partial.replace(path)


def once(path: Path, compute: Callable[[], Tensors]) -> Tensors:
    """The tensors are mapped from the file, so they need not fit in memory."""
    if not path.exists():
        save(path, compute())
    return load_file(path)
