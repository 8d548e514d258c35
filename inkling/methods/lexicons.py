"""Word categories: Empath's, and a user's own LIWC dictionary or NRC lexicon."""

import re
from collections import defaultdict
from importlib.resources import files
from pathlib import Path

from ..core.errors import InklingError
from ..files.tables import read_lines
from .style import Lexicon


def empath() -> Lexicon:
    """Fast, Chen and Bernstein 2016. Only its list is read."""
    lines = (files("empath") / "data" / "categories.tsv").read_text(encoding="utf-8").splitlines()
    return {name: [word for word in own if word.isalpha()] for name, *own in (line.split("\t") for line in lines)}


def read_lexicon(path: Path) -> Lexicon:
    lines = [line.strip().lower() for line in read_lines(path) if line.strip()]
    lexicon = _liwc(lines, path) if lines and lines[0].startswith("%") else _nrc(lines)
    if not lexicon:
        raise InklingError(
            f"{path} is neither a LIWC dictionary, which begins with %, "
            "nor an NRC lexicon, whose lines have a word, a category and 0 or 1."
        )
    return dict(lexicon)


def _liwc(lines: list[str], path: Path) -> Lexicon:
    """Between two % lines, each category's number and name. Then each word and its numbers."""
    end = next((at for at, line in enumerate(lines) if at and line.startswith("%")), len(lines))
    names = {found[1]: found[2] for line in lines[1:end] if (found := re.match(r"(\d+)\s+(\S+)", line))}
    lexicon: Lexicon = defaultdict(list)
    for line in lines[end + 1 :]:
        # Phrases, and numbers that hold only in some context, such as "(02 134)125/464", are left out.
        word, *numbers = re.sub(r"\s[(<][^)>]*[)>]\S*", "", line).split()
        if all(number.isdecimal() for number in numbers):
            for number in numbers:
                if number not in names:
                    raise InklingError(f"{path} uses the category {number}, which its header does not name.")
                lexicon[names[number]].append(word)
    return lexicon


def _nrc(lines: list[str]) -> Lexicon:
    """Lines of another form, such as a notice at the top, are skipped."""
    lexicon: Lexicon = defaultdict(list)
    for line in lines:
        if found := re.fullmatch(r"([^\s,;]+)[\s,;]+([a-z]+)[\s,;]+1", line):
            lexicon[found[2]].append(found[1])
    return lexicon


def own_lexicons(paths: list[str]) -> Lexicon:
    """A category that two files have gets the words of both."""
    merged: Lexicon = defaultdict(list)
    for path in paths:
        for name, entries in read_lexicon(Path(path)).items():
            merged[name] += entries
    return dict(merged)
