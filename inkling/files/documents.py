"""Extracts the text of a plain, Word or PDF document."""

import logging
import zipfile
from pathlib import Path

from ..core.errors import InputError
from ..core.validation import MAX_CHARACTERS
from .tables import read_lines

DOCUMENTS = (".txt", ".md", ".docx", ".pdf")
MAX_PAGES = 100
MAX_UNPACKED_MB = 100

logging.getLogger("pypdf").setLevel(logging.CRITICAL)  # its warnings quote the file


def read_document(path: Path) -> str:
    suffix = path.suffix.lower()
    if suffix not in (".docx", ".pdf"):
        return "".join(read_lines(path))
    check_unpacked_size(path)
    try:
        return _read_docx(path) if suffix == ".docx" else _read_pdf(path)
    except InputError:
        raise
    except Exception as error:  # both libraries let the errors of their parsers through
        message = f"{path} is not a readable {suffix[1:]} file. It may be damaged, or need a password."
        raise InputError("unreadable_file", message) from error


def check_unpacked_size(path: Path) -> None:
    """Refuse a docx or xlsx file that is a zip bomb.

    The sizes that the archive declares can be trusted, because Python's zipfile reads no more of a part than that.
    """
    try:
        with zipfile.ZipFile(path) as archive:
            size = sum(part.file_size for part in archive.infolist())
    except zipfile.BadZipFile:
        return
    if size > MAX_UNPACKED_MB * 10**6:
        raise InputError("file_too_big", f"{path} unpacks to more than {MAX_UNPACKED_MB} MB, which is the limit.")


def _read_docx(path: Path) -> str:
    import docx  # imported late, as is pypdf: most runs need neither

    return "\n".join(paragraph.text for paragraph in docx.Document(str(path)).element.body.xpath(".//w:p"))


def _read_pdf(path: Path) -> str:
    import pypdf

    pages = pypdf.PdfReader(path).pages
    if len(pages) > MAX_PAGES:
        raise InputError("too_many_pages", f"{path} has {len(pages):,} pages. The limit is {MAX_PAGES}.")
    text = ""
    for page in pages:
        text += page.extract_text() + "\n"
        if len(text) > MAX_CHARACTERS:
            raise InputError("too_long", f"{path} has more than {MAX_CHARACTERS:,} characters, which is the limit.")
    if not text.strip():
        raise InputError("empty_file", f"{path} holds no text. A scan needs text recognition first.")
    return text
