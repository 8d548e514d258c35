"""The one check that every interface puts a text through."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from threading import Lock

import py3langid
import regex

from . import demographics as demographics_
from .demographics import Demographics
from .errors import InputError
from .text import normalise, words

MIN_WORDS = 20
MAX_CHARACTERS = 100_000

# Frequent in English, and not in the other languages that use its alphabet.
_COMMON_ENGLISH = frozenset(
    regex.split(
        r"\s+",
        """the and that this these those with from for of to it its it's i i'm im i've ive you your you're u ur he she
        they them their his her him we our us my is are was were be been being have has had not don't dont can't cant
        didn't didnt does did can could would should will but or if because cuz when what which who how why where
        there than then about just like really very some any all more much out up at by into after get got going gonna
        know think feel want people one too now only still even never always lol omg idk tbh""",
    )
)
_SURELY_ENGLISH = 0.4
_SURELY_NO_SENTENCES = 0.04
_identifying = Lock()


@dataclass(frozen=True)
class Entry:
    """A normalised text and the demographics that go with it."""

    text: str
    demographics: Demographics
    other: dict[str, str] = field(default_factory=dict)  # a table's own columns, for a model that reads them


def validate(text: object, demographics: object, fields: Collection[str]) -> Entry:
    """Raises `InputError`, whose message never quotes the input."""
    if not isinstance(text, str | None):
        raise InputError("invalid_request", "The text must be a string.")
    check_length(text or "")
    normal = normalise(text or "")
    check_length(normal)
    _check_prose(normal)
    return Entry(normal, demographics_.parse(demographics, fields))


def validate_several(texts: Sequence[object], demographics: object, fields: Collection[str]) -> list[Entry]:
    """One author's texts. Each must pass, and the limit on length holds for all of them together."""
    check_length("".join(text for text in texts if isinstance(text, str)))
    entries = []
    for number, text in enumerate(texts, 1):
        try:
            entries.append(validate(text, None, fields))
        except InputError as error:
            raise InputError(error.code, f"Text {number}: {error}" if len(texts) > 1 else str(error)) from None
    given = demographics_.parse(demographics, fields)
    return [Entry(entry.text, given) for entry in entries]


def check_length(text: str) -> None:
    if len(text) > MAX_CHARACTERS:
        raise InputError("too_long", f"The text has {len(text):,} characters. The limit is {MAX_CHARACTERS:,}.")


def language_of(text: str) -> str:
    with _identifying:  # the first call takes half a second to load the identifier, which every thread would do
        return str(py3langid.classify(text)[0])


def _check_prose(text: str) -> None:
    if not text:
        raise InputError("empty_text", f"There is no text. Paste or type at least {MIN_WORDS} words.")
    not_english = InputError("not_english", "The text does not look like English, the only language the model knows.")
    not_prose = InputError("not_prose", "The text does not look like prose. Use sentences that someone wrote or said.")

    all_words = words(text)
    joined = "".join(all_words)
    letters = len(regex.sub(r"\P{L}+", "", joined))
    # Before any count of words, which means nothing in a script without spaces.
    if len(regex.sub(r"\P{Latin}+", "", joined)) < letters / 2:
        raise not_english
    if letters <= len(joined) / 2:
        raise not_prose
    if len(all_words) < MIN_WORDS:
        raise InputError("too_short", f"The text needs at least {MIN_WORDS} words, and has {len(all_words)}.")
    counts = Counter(all_words)
    if len(counts) < 3 or max(counts.values()) > len(all_words) / 2:
        raise not_prose

    # The identifier stumbles on slang and typos, so plenty of common words settle the matter first.
    common = sum(counts[word] for word in _COMMON_ENGLISH) / len(all_words)
    if common >= _SURELY_ENGLISH:
        return
    if language_of(" ".join(all_words)) not in (
        "en",
        "pcm",
        "zxx",
    ):  # loose English passes for Nigerian Pidgin, or for no language
        raise not_english
    if common < _SURELY_NO_SENTENCES:
        raise not_prose
