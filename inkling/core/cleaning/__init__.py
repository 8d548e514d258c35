"""Reducing a text to its writer's own prose. Training and scoring both read only what `clean` returns."""

from collections.abc import Callable
from typing import NamedTuple

from ..text import normalise
from . import capitals, mail, markup, repeats


class Prose(NamedTuple):
    text: str  # normalised
    left_out: tuple[str, ...]  # what was removed, in words for a note


Steps = dict[str, Callable[[str], str]]

# These need the text's line breaks, so they come before it is normalised.
_ON_LINES: Steps = {
    "quoted replies": mail.without_quotes,
    "markup": markup.without_markup,
    "a signature": mail.without_signature,
    "links": markup.without_links,
}
REPEATS = "repeated passages"


def without_additions(text: str) -> Prose:
    """Everything but the removal of repeats, which would hide that a text is one word over and over."""
    text, left_out = markup.with_plain_line_breaks(text), []
    for name, remove in _ON_LINES.items():
        shorter = remove(text)
        if shorter.split() != text.split():
            left_out.append(name)
        text = shorter
    return Prose(capitals.in_sentence_case(normalise(text)), tuple(left_out))


def without_repeats(prose: Prose) -> Prose:
    shorter = repeats.without_repeats(prose.text)
    return prose if shorter == prose.text else Prose(shorter, (*prose.left_out, REPEATS))


def clean(text: str) -> Prose:
    return without_repeats(without_additions(text))
