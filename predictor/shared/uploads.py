"""Uploads are copied to disk, so that the site can use the same file readers as the command line."""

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
TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".jsonl", ".txt")

Upload: TypeAlias = "UploadedFile[Any] | None"


@contextmanager
def on_disk(upload: Upload, suffixes: tuple[str, ...]) -> Iterator[Path]:
    """Yield the path of a private, temporary copy. Errors name the file as it was uploaded, not the copy."""
    if upload is None:
        raise InputError("missing_file", "Choose a file first.")
    name = upload.name or ""
    suffix = Path(name).suffix.lower()
    if suffix not in suffixes:
        raise InputError("unknown_format", f"{name} is not one of these kinds of file: {', '.join(suffixes)}.")
    if (upload.size or 0) > MAX_MB * 10**6:
        raise InputError("file_too_big", f"{name} is bigger than {MAX_MB} MB, which is the limit.")
    with ExitStack() as stack:
        try:
            path = Path(stack.enter_context(TemporaryDirectory())) / f"upload{suffix}"
            path.write_bytes(upload.read())
        except OSError as error:
            raise database.storage_error(error) from None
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
