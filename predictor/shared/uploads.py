"""An uploaded file, for the readers that the command line uses."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeAlias

from django.core.files.uploadedfile import UploadedFile

from inkling.core.errors import InputError
from inkling.core.validation import check_length
from inkling.files.documents import DOCUMENTS, check_unpacked_size, read_document

from . import database

MAX_MB = 16
TABLES = (".csv", ".tsv", ".xlsx", ".jsonl", ".txt")

Upload: TypeAlias = "UploadedFile[Any] | None"


@contextmanager
def on_disk(upload: Upload, suffixes: tuple[str, ...]) -> Iterator[Path]:
    """A private copy that is gone afterwards. An error names the file as its owner does."""
    if upload is None:
        raise InputError("missing_file", "Choose a file first.")
    name = upload.name or ""
    if (suffix := Path(name).suffix.lower()) not in suffixes:
        raise InputError("unknown_format", f"{name} is not one of these kinds of file: {', '.join(suffixes)}.")
    if (upload.size or 0) > MAX_MB * 10**6:
        raise InputError("file_too_big", f"{name} is bigger than {MAX_MB} MB, which is the limit.")
    with ExitStack() as stack:
        try:
            path = Path(stack.enter_context(TemporaryDirectory())) / f"upload{suffix}"
            path.write_bytes(upload.read())
        except OSError as error:
            raise database.refusal(error) from None
        try:
            check_unpacked_size(path)
            yield path
        except InputError as error:
            raise InputError(error.code, str(error).replace(str(path), name)) from None


def text_of(upload: Upload) -> str:
    with on_disk(upload, DOCUMENTS) as path:
        text = read_document(path)
    check_length(text)
    return text
