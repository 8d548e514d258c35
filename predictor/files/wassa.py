"""The WASSA 2022 shared task's files. Only this module knows their column order."""

import zipfile
from collections.abc import Mapping, Sequence
from pathlib import Path

from ..scoring.errors import InputError
from .tables import Row

TRACKS = {
    "PER": ("conscientiousness", "openness", "extraversion", "agreeableness", "stability"),
    "IRI": ("perspective_taking", "personal_distress", "fantasy", "empathic_concern"),
}
_GOLD = ["empathy", "distress", "emotion", *TRACKS["PER"], *TRACKS["IRI"]]


def gold_header(rows: Sequence[Row], path: Path) -> list[str]:
    """The header that the task's gold file leaves out."""
    if any(len(cells) < len(_GOLD) or any(cells[len(_GOLD) :]) for _, cells in rows):
        message = f"{path} needs a header that names traits, or the {len(_GOLD)} columns of the WASSA gold file."
        raise InputError("missing_column", message)
    return _GOLD


def tracks_of(traits: Mapping[str, object]) -> dict[str, tuple[str, ...]]:
    """The tracks for which every trait is there."""
    return {track: columns for track, columns in TRACKS.items() if all(trait in traits for trait in columns)}


def write_submission(rows: Sequence[Mapping[str, float]], folder: Path) -> None:
    with zipfile.ZipFile(folder / "predictions.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for track, traits in tracks_of(rows[0]).items():
            path = folder / f"predictions_{track}.tsv"
            path.write_text("".join("\t".join(f"{row[t]:.3f}" for t in traits) + "\n" for row in rows), newline="\n")
            archive.write(path, path.name)
