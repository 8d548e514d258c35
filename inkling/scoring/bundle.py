"""A bundle's folder: its manifest, and the files beside it. `docs/bundles.md` has the format."""

import hashlib
import math
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal, Self, TypeVar

from pydantic import BaseModel, Field, ValidationError, field_validator, model_validator
from safetensors import SafetensorError

from ..core import demographics
from ..core.errors import BundleError, InklingError, describe
from ..core.text import marks_of
from ..core.traits import TRAITS, Scale
from .calibration import Calibration
from .description import Describer
from .prompt import Wording

FORMAT = 2
MANIFEST_FILE = "manifest.json"
CALIBRATION_FILE = "calibration.json"
FINGERPRINTS_FILE = "training-texts.txt"
FIGURES_FILE = "figures.json"
METHOD_FILE = "method.json"
CARD_FILE = "README.md"
CHANGES_FILE = "encoder/changes.safetensors"
IMPRESSIONS_FILE = "encoder/impressions.safetensors"
MAX_WINDOW_TOKENS = 448  # leaves room for the longest prompt

Key = TypeVar("Key")
MethodName = Literal["ensemble", "cues", "cnn", "probe", "behaviour"]


class Backbone(BaseModel):
    source: str
    revision: str | None
    digest: str
    layers: int = Field(gt=0)
    tuned_layers: int = Field(gt=0)  # the upper layers in which each member has adapters
    encoder_layers: int = Field(0, ge=0)  # the upper layers that were changed for all members


class Member(BaseModel):
    name: str = Field(pattern=r"^\w[\w.-]*$")  # also its folder
    kind: Literal["deberta", "ngrams", "cues", "cnn", "probe", "behaviour"]
    weight: float = Field(gt=0)
    checkpoint: bool = False  # its folder holds a whole checkpoint, not adapters

    @property
    def has_adapters(self) -> bool:
        return self.kind == "deberta" and not self.checkpoint


class Manifest(BaseModel):
    format: int = FORMAT
    name: str
    method: MethodName = "ensemble"
    traits: dict[str, Scale]
    fields: list[demographics.Field]
    prompt: Wording = "plain"
    explains: bool = True
    per_author: bool = False  # an author's rows are always scored together, however short each is
    columns: list[str] = []  # what it needs of a table besides the text
    corpora: list[str]
    writing: dict[str, str] = {}  # for some of those, what kind of writing it is
    general: bool = False  # heads have a last map, for writing that is like none of the corpora
    window_tokens: int = Field(gt=0, le=MAX_WINDOW_TOKENS)
    half_words: int = Field(ge=0)
    backbone: Backbone | None = None
    members: list[Member]
    checksums: dict[str, str] = {}

    @field_validator("format")
    @classmethod
    def _known_format(cls, version: int) -> int:
        if not 1 <= version <= FORMAT:
            raise ValueError(f"this Inkling reads formats 1 to {FORMAT}, not {version}; upgrade Inkling")
        return version

    @model_validator(mode="after")
    def _coherent(self) -> Self:
        if not self.traits or not set(self.traits) <= set(TRAITS):
            raise ValueError(f"traits must be among {', '.join(TRAITS)}")
        if not math.isclose(sum(member.weight for member in self.members), 1, abs_tol=1e-3):
            raise ValueError("the members' weights must add up to 1")
        if self.method != "ensemble":
            if [member.kind for member in self.members] != [self.method]:
                raise ValueError(f"a bundle of {self.method} has one member, of that kind")
        elif not {member.kind for member in self.members} <= {"deberta", "ngrams"}:
            raise ValueError("an ensemble's members are of the kinds deberta and ngrams")
        elif sum(member.weight for member in self.members if member.kind == "deberta") < 0.499:
            raise ValueError("the DeBERTa members must have at least half of the weight")
        if self.backbone is None and any(member.has_adapters for member in self.members):
            raise ValueError("members with adapters need a backbone")
        return self

    @property
    def kinds(self) -> int:
        """How many kinds of writing a head tells apart."""
        return len(self.corpora) + self.general

    def scales(self) -> dict[str, dict[str, float]]:
        return {trait: scale.model_dump() for trait, scale in self.traits.items()}

    def save(self, folder: Path) -> None:
        """Write the manifest last: it records a checksum of every weight file in the folder."""
        paths = sorted(
            path for name in ("*.safetensors", "vocabulary.json", METHOD_FILE) for path in folder.glob(f"*/{name}")
        )
        checksums = {path.relative_to(folder).as_posix(): _checksum(path) for path in paths}
        text = self.model_copy(update={"checksums": checksums}).model_dump_json(indent=2)
        (folder / MANIFEST_FILE).write_text(text + "\n", encoding="utf-8")


@dataclass(frozen=True)
class Bundle:
    folder: Path
    manifest: Manifest
    calibration: Calibration
    version: str

    @classmethod
    def open(cls, folder: Path) -> "Bundle":
        with loading(folder):
            sources = [(folder / name).read_bytes() for name in (MANIFEST_FILE, CALIBRATION_FILE)]
            manifest = Manifest.model_validate_json(sources[0])
            calibration = Calibration.model_validate_json(sources[1])
            for name, checksum in manifest.checksums.items():
                if _checksum(folder / name) != checksum:
                    raise BundleError(f"{name} is damaged: its checksum is not the manifest's.")
            if any(set(case.traits) != set(manifest.traits) for case in calibration.cases):
                raise BundleError(f"{CALIBRATION_FILE} and the manifest name different traits.")
        version = f"{manifest.name}@{hashlib.sha256(b''.join(sources)).hexdigest()[:6]}"
        return cls(folder, manifest, calibration, version)

    @cached_property
    def describer(self) -> Describer:
        writing = [self.manifest.writing.get(name, f"texts like those of {name}") for name in self.manifest.corpora]
        return Describer(self.manifest.traits, self.calibration, writing)

    def fingerprints(self) -> set[str]:
        with loading(self.folder):
            return set((self.folder / FINGERPRINTS_FILE).read_text().split())

    def trained_on(self, texts: Mapping[Key, Collection[str]]) -> set[Key]:
        """Which of these authors it knows by their normalised texts."""
        known = self.fingerprints()
        return {author for author, written in texts.items() if known & marks_of(written)}


@contextmanager
def loading(folder: Path) -> Iterator[None]:
    """Turn whatever is wrong with a bundle's files into a message that says what to do."""
    try:
        yield
    except (BundleError, OSError, ValueError, RuntimeError, SafetensorError) as error:
        cause = describe(error) if isinstance(error, ValidationError) else str(error)
        raise BundleError(
            f"The model in {folder} cannot be loaded. {cause.rstrip('.')}.\n"
            "If its files are missing or damaged, restore them (reinstall Inkling for the shipped model), "
            "or set INKLING_MODEL to the folder of another bundle."
        ) from error


def check_vacant(output: Path) -> None:
    if output.exists() and (not output.is_dir() or any(output.iterdir())):
        raise InklingError(f"{output} already exists and is not an empty folder. Choose another, or remove it.")


@contextmanager
def writing(output: Path) -> Iterator[Path]:
    """A folder that becomes `output` once it is complete, so that half a bundle is never left there."""
    check_vacant(output)
    output = output.resolve()
    output.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=output.parent, prefix=".inkling-") as temporary:
        folder = Path(temporary) / "bundle"
        folder.mkdir()
        yield folder
        for path in folder.rglob("*.safetensors"):  # written for their owner alone, whatever the umask
            path.chmod(folder.stat().st_mode & 0o666)
        folder.replace(output)


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
