"""Reads and writes the files of the WASSA 2022 shared task. Only this module knows their column order."""

import zipfile
from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path

from ..core.errors import InputError
from .tables import Row

TRACKS = {
    "PER": ("conscientiousness", "openness", "extraversion", "agreeableness", "stability"),
    "IRI": ("perspective_taking", "personal_distress", "fantasy", "empathic_concern"),
}
PUBLISHED = {  # mean r on the task's test split
    "The 2022 winner (Li and Weng)": {"PER": "0.2301", "IRI": "0.2546"},
    "The 2022 runner-up": {"PER": "0.05", "IRI": "0.08"},
}
_GOLD = ["empathy", "distress", "emotion", *TRACKS["PER"], *TRACKS["IRI"]]


def gold_header(rows: Sequence[Row], path: Path) -> list[str]:
    """Return the header that the task's gold file leaves out, if the rows have that file's width."""
    if any(len(cells) < len(_GOLD) or any(cells[len(_GOLD) :]) for _, cells in rows):
        message = f"{path} needs a header that names traits, or the {len(_GOLD)} columns of the WASSA gold file."
        raise InputError("missing_column", message)
    return _GOLD


def tracks_of(traits: Mapping[str, object]) -> dict[str, tuple[str, ...]]:
    """Return the tracks whose traits are all among `traits`, each with its columns."""
    return {track: columns for track, columns in TRACKS.items() if all(trait in traits for trait in columns)}


def write_submission(rows: Iterable[Mapping[str, float]], traits: Mapping[str, object], folder: Path) -> None:
    """Write a TSV file of scores for each track, and the zip archive of them that the task accepts."""
    folder.mkdir(parents=True, exist_ok=True)
    paths = {folder / f"predictions_{track}.tsv": columns for track, columns in tracks_of(traits).items()}
    with ExitStack() as stack:
        files = {stack.enter_context(path.open("w", newline="\n")): columns for path, columns in paths.items()}
        for row in rows:
            for file, columns in files.items():
                file.write("\t".join(f"{row[trait]:.3f}" for trait in columns) + "\n")
    with zipfile.ZipFile(folder / "predictions.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for path in paths:
            archive.write(path, path.name)
