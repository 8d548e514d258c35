"""The folder from which an interrupted run resumes. Each file is named by a hash of what it depends on."""

import hashlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path

from safetensors.torch import load_file, save_file
from torch import Tensor
from tqdm import tqdm

from ..scoring.windows import Passage

Tensors = dict[str, Tensor]

_FILE_PASSAGES = 256  # what a stopped run can lose


class Work:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        folder.mkdir(parents=True, exist_ok=True)

    def path(self, kind: str, *inputs: object) -> Path:
        return self.folder / f"{kind}-{digest(inputs)}.safetensors"


def digest(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:20]


def save(path: Path, tensors: Mapping[str, Tensor]) -> None:
    """A run that is killed leaves the whole file or none."""
    partial = path.with_suffix(".partial")
    save_file({name: tensor.detach().contiguous() for name, tensor in tensors.items()}, partial)
    partial.replace(path)


def checkpoint_of(path: Path) -> Path:
    """Where the training whose outcome goes to `path` keeps its progress until then."""
    return path.with_stem(f"checkpoint-{path.stem}")


def once(path: Path, compute: Callable[[], Tensors]) -> Tensors:
    """The tensors are mapped from the file, so they need not fit in memory."""
    if not path.exists():
        save(path, compute())
        checkpoint_of(path).unlink(missing_ok=True)
    return load_file(path)


class PassageTensors:
    """A tensor for each passage, computed once and kept in files beside `path`."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._files: set[Path] = set()
        self._tensors: Tensors = {}

    def __getitem__(self, passage: Passage) -> Tensor:
        return self._tensors[digest(passage)]

    def fill(
        self, passages: Iterable[Passage], compute: Callable[[Sequence[Passage]], Mapping[Passage, Tensor]], label: str
    ) -> None:
        """Compute those that are missing. Passages of like length go together, so that little is padding."""
        self._load_new_files()
        missing = [passage for passage in dict.fromkeys(passages) if digest(passage) not in self._tensors]
        missing.sort(key=lambda passage: len(passage.ids))
        tokens = sum(len(passage.ids) for passage in missing)
        with tqdm(total=tokens, desc=label, unit="token", unit_scale=True, mininterval=1, delay=1, leave=False) as bar:
            for start in range(0, len(missing), _FILE_PASSAGES):
                chunk = missing[start : start + _FILE_PASSAGES]
                tensors = {digest(passage): tensor for passage, tensor in compute(chunk).items()}
                save(self._path.with_stem(f"{self._path.stem}-{digest(chunk)}"), tensors)
                bar.update(sum(len(passage.ids) for passage in chunk))
        self._load_new_files()

    def _load_new_files(self) -> None:
        for path in sorted(set(self._path.parent.glob(f"{self._path.stem}-*{self._path.suffix}")) - self._files):
            self._tensors |= load_file(path)
            self._files.add(path)
