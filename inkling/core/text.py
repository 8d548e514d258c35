"""The one form in which a text is counted, recognised and read."""

import hashlib
import re
import unicodedata
from collections.abc import Collection, Iterable

import regex

_QUOTES = re.compile(r"""["'`\u00ab\u00b4\u00bb\u02bc\u2018-\u201f\u2032\u2033\u2039\u203a\uff02\uff07]+""")
_INVISIBLE = regex.compile(r"[\p{Cc}\p{Cf}\p{Cs}]")
_LINK = re.compile(r"(?:https?://|www\.)\S+", re.IGNORECASE)
WORD = regex.compile(r"[\p{L}\p{N}][\p{L}\p{M}\p{N}]*(?:['-][\p{L}\p{N}]+)*")
_PHRASE_WORDS = 8
_TELLING_WORDS = 20


def normalise(text: str) -> str:
    """Remove what an editor decides: line ends, spacing, invisible marks and the kind of quotes."""
    text = _INVISIBLE.sub("", " ".join(text.split()))
    # NFKC takes an acute accent apart, and makes quotation marks of a few other signs.
    text = unicodedata.normalize("NFKC", _QUOTES.sub("'", text))
    return " ".join(_QUOTES.sub("'", text).split())


def words(text: str) -> list[str]:
    """The words and numbers of a normalised text, in lower case and without links."""
    found: list[str] = WORD.findall(_LINK.sub(" ", text.lower()))
    return found


def count_fresh(all_words: list[str]) -> int:
    """How many words do not end a phrase that came before: saying it again is no new evidence."""
    padded = [""] * (_PHRASE_WORDS - 1) + all_words
    return len(set(zip(*(padded[start:] for start in range(_PHRASE_WORDS)), strict=False)))


def fingerprint(text: str) -> str:
    """A hash by which a bundle knows a normalised training text, whatever its letter case."""
    return hashlib.sha256(" ".join(words(text)).encode()).hexdigest()[:16]


def marks_of(texts: Collection[str]) -> set[str]:
    """The hashes by which an author is known. Many people write the same few words, so short texts count together."""
    found = {fingerprint(text): len(words(text)) >= _TELLING_WORDS for text in texts}
    marks = {mark for mark, is_telling in found.items() if is_telling}
    return marks or (set(found) if len(found) == 1 else {fingerprint_of_all(found)})


def fingerprint_of_all(fingerprints: Iterable[str]) -> str:
    """A hash by which a bundle knows a training file, whatever its name, format or order."""
    return fingerprint(" ".join(sorted(set(fingerprints))))
