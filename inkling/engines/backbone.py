"""Fetching and loading a checkpoint."""

import hashlib
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
import transformers
from huggingface_hub import snapshot_download
from huggingface_hub.errors import LocalEntryNotFoundError
from tokenizers import Tokenizer

from ..core.errors import BundleError

_WEIGHTS = ("model*.safetensors*", "pytorch_model*.bin*")  # in order of preference
_UNUSED = "pooler."


def fetch(source: str, revision: str | None) -> Path:
    """The folder of a checkpoint given by folder or hub id. Only its first use needs the network."""
    if Path(source).is_dir():
        return Path(source)
    try:
        return _snapshot(source, revision, offline=True)
    except LocalEntryNotFoundError:
        print(f"Downloading the backbone {source}. This happens once.", file=sys.stderr)
    try:
        return _snapshot(source, revision, offline=False)
    except Exception as error:  # the hub client lets its HTTP library's errors through
        raise BundleError(
            f"The backbone {source} is not a folder, and could not be downloaded ({type(error).__name__}). "
            "Check its name and the network connection, then try again: only the first start needs one."
        ) from error


def pinned(source: str, folder: Path) -> dict[str, Any]:
    """The source and revision by which a fetched checkpoint is found again. The hub names a folder by its commit."""
    is_local = Path(source).is_dir()
    return {"source": str(folder.resolve()) if is_local else source, "revision": None if is_local else folder.name}


def _snapshot(source: str, revision: str | None, offline: bool) -> Path:
    for weights in _WEIGHTS:
        patterns = ["*config.json", "*token*.json", "spm.model", weights]
        folder = Path(snapshot_download(source, revision=revision, allow_patterns=patterns, local_files_only=offline))
        if any(folder.glob(weights)) and _has_tokenizer(folder):
            return folder
    raise LocalEntryNotFoundError(f"{source} lacks weights or a tokenizer.")


def _has_tokenizer(folder: Path) -> bool:
    return (folder / "tokenizer.json").exists() or (folder / "spm.model").exists()


@dataclass(frozen=True)
class Checkpoint:
    model: Any  # frozen; a DebertaV2Model, unless any encoder will do
    stock_tokenizer: Any

    @classmethod
    def load(cls, folder: Path, layers: int = 0, any_encoder: bool = False) -> "Checkpoint":
        """Load the first `layers` layers, or all for 0. No weight is ever left at a random value."""
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        if not (folder / "config.json").exists() or not (_has_tokenizer(folder) or any(folder.glob("vocab.*"))):
            raise BundleError(f"{folder} needs a config.json, and a tokenizer.json or spm.model.")
        try:
            config = transformers.AutoConfig.from_pretrained(folder)
            if config.is_encoder_decoder:
                raise BundleError(f"{folder} is not an encoder.")
            if not any_encoder and (config.model_type != "deberta-v2" or getattr(config, "conv_kernel_size", 0)):
                raise BundleError(f"{folder} is not a DeBERTa-v3 checkpoint.")
            config.num_hidden_layers = min(layers or config.num_hidden_layers, config.num_hidden_layers)
            model, report = transformers.AutoModel.from_pretrained(
                folder, config=config, dtype=torch.float32, output_loading_info=True
            )
            tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
        except BundleError:
            raise
        except Exception as error:  # each of the libraries below `transformers` has errors of its own
            raise BundleError(f"The checkpoint in {folder} cannot be read: {error}") from error
        if missing := [name for name in report["missing_keys"] if not name.startswith(_UNUSED)]:
            raise BundleError(f"The checkpoint in {folder} lacks the weight {min(missing)}.")
        return cls(model.eval().requires_grad_(False), tokenizer)

    def tokenizer(self) -> Tokenizer:
        """A tokenizer that never cuts a text short."""
        tokenizer: Tokenizer = self.stock_tokenizer.backend_tokenizer
        tokenizer.no_truncation()
        tokenizer.no_padding()
        return tokenizer

    def save(self, folder: Path) -> None:
        self.model.save_pretrained(folder)
        self.stock_tokenizer.save_pretrained(folder)

    def digest(self, whole: bool = False) -> str:
        """Identifies the layers' weights, on which adapters depend, or all weights."""
        digest = hashlib.sha256()
        for name, weight in sorted((self.model if whole else self.model.encoder).state_dict().items()):
            if not name.startswith(_UNUSED):
                digest.update(weight.cpu().contiguous().numpy())
        return digest.hexdigest()
