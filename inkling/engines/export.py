"""Writing a bundle's members as whole checkpoints."""

import shutil
from pathlib import Path

from safetensors.torch import load_file

from ..core.errors import InklingError
from ..scoring.bundle import CHANGES_FILE, Bundle, loading, writing
from . import adapters
from .encoder import split
from .network import load_encoder


def export(source: Path, output: Path) -> list[Path]:
    """Write a bundle of whole checkpoints that scores as `source` does. Returns the DeBERTa members' folders."""
    manifest = Bundle.open(source).manifest
    if manifest.method != "ensemble":
        raise InklingError(f"{source} is a bundle of {manifest.method}, which has no DeBERTa members to export.")
    with writing(output) as folder:
        skip = shutil.ignore_patterns(adapters.ADAPTERS_FILE, Path(CHANGES_FILE).parent.name, folder.parent.name)
        shutil.copytree(source, folder, ignore=skip, copy_function=shutil.copyfile, dirs_exist_ok=True)
        for member in manifest.members:
            if manifest.backbone and member.has_adapters:
                with loading(source):
                    checkpoint = load_encoder(manifest.backbone, source)
                    _, top = split(checkpoint.model, manifest.backbone.tuned_layers)
                    adapters.merge(top, load_file(source / member.name / adapters.ADAPTERS_FILE))
                checkpoint.save(folder / member.name)
                member.checkpoint = True
        manifest.model_copy(update={"backbone": None}).save(folder)
    return [output / member.name for member in manifest.members if member.kind == "deberta"]
