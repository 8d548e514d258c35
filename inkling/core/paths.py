"""Where the files that come with Inkling are."""

from pathlib import Path

_LIBRARY = Path(__file__).resolve().parents[1]

# An installed wheel carries the models inside the library, and a checkout has them beside it.
SHIPPED = (_LIBRARY if (_LIBRARY / "models").is_dir() else _LIBRARY.parent) / "models" / "default"
EXAMPLE = _LIBRARY.parent / "predictor" / "made-up-essays.tsv"
