"""The one check that every interface puts a text through."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from threading import Lock

import py3langid
import regex

from . import cleaning
from . import demographics as demographics_
from .demographics import Demographics
from .errors import InputError
from .text import words
from .wording import listed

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
_LONGEST_TERSE_SENTENCE = 10  # words
_SIGN_OF_CODE = regex.compile(r"\w\((?!e?s\))|\w\[|\w_\w|\);|[{}]|\s[-+<>=!:]?=\s|\w==?['\w]|\s(?:[<>]|&&|\|\||=>)\s")
_SURELY_CODE = 0.15  # signs for each word
_EMOJI = regex.compile(r"(?=\p{So})\X")
_NAME = regex.compile(r"(?<=[^.!?] )\p{Lu}\p{Ll}+")
# Loose English passes for Nigerian Pidgin, or for no language.
_ENGLISH_CODES = ("en", "pcm", "zxx")
_identifying = Lock()


@dataclass(frozen=True)
class Entry:
    """A cleaned text and the demographics that go with it."""

    text: str
    demographics: Demographics
    other: dict[str, str] = field(default_factory=dict)  # a table's own columns, for a model that reads them
    left_out: tuple[str, ...] = ()  # what cleaning removed

    @classmethod
    def cleaned(cls, text: str, demographics: Demographics) -> "Entry":
        """For a stored text. It passed `validate` once, but an earlier version may have counted more of its words."""
        prose = cleaning.clean(text)
        _check_enough_words(prose)
        return cls(prose.text, demographics, left_out=prose.left_out)


def validate(text: object, demographics: object, fields: Collection[str]) -> Entry:
    """Raises `InputError`, whose message never quotes the input."""
    if not isinstance(text, str | None):
        raise InputError("invalid_request", "The text must be a string.")
    check_length(text or "")
    with_repeats = cleaning.without_additions(text or "")
    check_length(with_repeats.text)
    _check_characters(with_repeats)
    prose = cleaning.without_repeats(with_repeats)
    _check_enough_words(prose)
    _check_language(prose.text)
    return Entry(prose.text, demographics_.parse(demographics, fields), left_out=prose.left_out)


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
    return [replace(entry, demographics=given) for entry in entries]


def check_length(text: str) -> None:
    if len(text) > MAX_CHARACTERS:
        raise InputError("too_long", f"The text has {len(text):,} characters. The limit is {MAX_CHARACTERS:,}.")


def language_of(text: str) -> str:
    with _identifying:  # the first call takes half a second to load the identifier, which every thread would do
        return str(py3langid.classify(text)[0])


def _not_english() -> InputError:
    return InputError("not_english", "The text does not look like English, the only language the model knows.")


def _not_prose() -> InputError:
    return InputError("not_prose", "The text does not look like prose. Use sentences that someone wrote or said.")


def _check_characters(prose: cleaning.Prose) -> None:
    """Refuse another script, and a text that is mostly digits, emoji, code or one word."""
    all_words = words(prose.text)
    if not all_words and prose.left_out:
        return  # the count of words will say what became of the text
    if not prose.text:
        raise InputError("empty_text", f"There is no text. Paste or type at least {MIN_WORDS} words.")
    joined = "".join(all_words)
    letters = len(regex.sub(r"\P{L}+", "", joined))
    # Before any count of words, which means nothing in a script without spaces.
    if len(regex.sub(r"\P{Latin}+", "", joined)) < letters / 2:
        raise _not_english()
    if letters <= len(joined) / 2:
        raise _not_prose()
    if len(all_words) >= MIN_WORDS and (
        _is_one_word(all_words)
        or len(_EMOJI.findall(prose.text)) > len(all_words)
        or len(_SIGN_OF_CODE.findall(prose.text)) > _SURELY_CODE * len(all_words)
    ):
        raise _not_prose()


def _is_one_word(all_words: list[str]) -> bool:
    counts = Counter(all_words)
    return len(counts) < 4 or max(counts.values()) > len(all_words) / 2


def _check_enough_words(prose: cleaning.Prose) -> None:
    if (count := len(words(prose.text))) < MIN_WORDS:
        without = f" without {listed(prose.left_out)}" if prose.left_out else ""
        raise InputError("too_short", f"The text needs at least {MIN_WORDS} words, and has {count}{without}.")


def _check_language(text: str) -> None:
    """Names say nothing of the language, so they are left out. In German that takes the nouns, but leaves enough."""
    all_words = words(text)
    telling = words(_NAME.sub("", text))
    if len(telling) < MIN_WORDS / 2:
        telling = all_words
    # The identifier stumbles on slang and typos, so plenty of common words settle the matter first.
    common = sum(word in _COMMON_ENGLISH for word in telling) / len(telling)
    if common >= _SURELY_ENGLISH:
        return
    if language_of(" ".join(telling)) not in _ENGLISH_CODES:
        raise _not_english()
    # A terse diary has as few of the common words as a list has, but it has sentences.
    sentences = len(regex.findall(r"\p{L}[.!?]", text))
    is_terse = 2 <= len(all_words) / max(sentences, 1) <= _LONGEST_TERSE_SENTENCE
    if common < _SURELY_NO_SENTENCES and not is_terse:
        raise _not_prose()
