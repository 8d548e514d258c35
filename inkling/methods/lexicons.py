"""Reads categories of words: Empath's, and those of a user's LIWC dictionary or NRC lexicon."""

import re
from collections import defaultdict
from importlib.resources import files
from pathlib import Path

from ..core.errors import InklingError
from ..files.tables import read_lines
from .style import Lexicon


def empath() -> Lexicon:
    """Read the word lists of Empath (Fast, Chen and Bernstein 2016). None of its analysis is used."""
    lines = (files("empath") / "data" / "categories.tsv").read_text(encoding="utf-8").splitlines()
    lexicon = {}
    for line in lines:
        name, *entries = line.split("\t")
        lexicon[name] = [word for word in entries if word.isalpha()]
    return lexicon


def read_lexicon(path: Path) -> Lexicon:
    lines = [line.strip().lower() for line in read_lines(path) if line.strip()]
    lexicon = _parse_liwc(lines, path) if lines and lines[0].startswith("%") else _parse_nrc(lines)
    if not lexicon:
        raise InklingError(
            f"{path} is neither a LIWC dictionary, which begins with %, "
            "nor an NRC lexicon, whose lines have a word, a category and 0 or 1."
        )
    return dict(lexicon)


def _parse_liwc(lines: list[str], path: Path) -> Lexicon:
    """The header, between two % lines, gives each category's number and name. Each word then lists its numbers."""
    header_end = next((index for index in range(1, len(lines)) if lines[index].startswith("%")), len(lines))
    names = {match[1]: match[2] for line in lines[1:header_end] if (match := re.match(r"(\d+)\s+(\S+)", line))}
    lexicon: Lexicon = defaultdict(list)
    for line in lines[header_end + 1 :]:
        # Phrases, and numbers that hold only in some context, such as "(02 134)125/464", are left out.
        word, *numbers = re.sub(r"\s[(<][^)>]*[)>]\S*", "", line).split()
        if all(number.isdecimal() for number in numbers):
            for number in numbers:
                if number not in names:
                    raise InklingError(f"{path} uses the category {number}, which its header does not name.")
                lexicon[names[number]].append(word)
    return lexicon


def _parse_nrc(lines: list[str]) -> Lexicon:
    """A line has a word, a category and 1 if the word belongs to it. Other lines, such as a notice, are skipped."""
    lexicon: Lexicon = defaultdict(list)
    for line in lines:
        if match := re.fullmatch(r"([^\s,;]+)[\s,;]+([a-z]+)[\s,;]+1", line):
            word, category = match.groups()
            lexicon[category].append(word)
    return lexicon


def user_lexicon(paths: list[str]) -> Lexicon:
    """Merge the user's files. A category that two files have gets the words of both."""
    merged: Lexicon = defaultdict(list)
    for path in paths:
        for name, entries in read_lexicon(Path(path)).items():
            merged[name] += entries
    return dict(merged)
