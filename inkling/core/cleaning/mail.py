"""Removing what a mail program or a forum adds to a message: other people's words, and the signature."""

import regex

_QUOTED_BLOCK = regex.compile(
    r"<blockquote\b[^<>]{0,500}>(?:(?!</?blockquote\b).)*+</blockquote>"
    r"|\[quote\b[^\[\]]{0,200}\](?:(?!\[/?quote\b).)*+\[/quote\]",
    regex.DOTALL | regex.IGNORECASE,
)
_DEEPEST_QUOTE = 10
# Neither a face, such as >:( or >.<, nor an amount, such as >50%.
_QUOTED_LINE = regex.compile(r"^ *+(?:>|&gt;)(?![-:._\d]).*+$", regex.MULTILINE)
# "On Mon, 2 Mar 2026 at 10:15, Sam <sam@example.org> wrote:", which may be wrapped once.
_ATTRIBUTION = regex.compile(
    r"\bOn (?=[^\n]{0,60}(?:\d{4}|\d:\d\d|\d/\d))[^\n]{5,150}?(?:\n[^\n]{0,100}?)?\bwrote:(?= *+(?:\n|>|&gt;|$))"
    r"|^[^\n]{1,80} (?:wrote|writes|said):(?=\s{0,5}\n *+>)",
    regex.MULTILINE,
)
# An earlier message follows, with no mark on its lines.
_EARLIER_MESSAGE = regex.compile(
    r"(?<!-)-{2,}+ ?(?:Original|Forwarded) message ?--|^Begin forwarded message:"
    r"|^\*{0,2}From:[^\n]{1,200}\n{1,2}\*{0,2}(?:Sent|Date|To):",
    regex.IGNORECASE | regex.MULTILINE,
)

_SIGN_OFF = regex.compile(
    r"--|(?:(?:kind|kindest|best|warm|warmest|many|with) )*(?:regards|wishes|thanks)[,.]?"
    r"|(?:yours )?(?:sincerely|faithfully|truly)(?: yours)?[,.]?|(?:all the )?best,?|(?:cheers|thank you|warmly),?",
    regex.IGNORECASE,
)
_SIGNATURE_LINES = 8
_SIGNATURE_LINE_WORDS = 10
_DEVICE = regex.compile(r"^ *+(?:Sent from my [\w ]{3,40}|Get Outlook for \w+)\.?$", regex.MULTILINE)


def without_quotes(text: str) -> str:
    for _ in range(_DEEPEST_QUOTE):
        text, found = _QUOTED_BLOCK.subn("\n> \n", text)
        if not found:
            break
    if earlier := _EARLIER_MESSAGE.search(text):
        # Headers with nothing above them are the message's own.
        text = text[: earlier.start()] if text[: earlier.start()].strip() else text
    for attribution in _ATTRIBUTION.finditer(text):
        # Where the quoted lines are marked, the writer may answer between them. Otherwise all the rest is quoted.
        if not regex.match(r" *+\n\s*+(?:>|&gt;)", text, pos=attribution.end()):
            text = text[: attribution.start()]
            break
    return _QUOTED_LINE.sub("", _ATTRIBUTION.sub("", text))


def without_signature(text: str) -> str:
    """A signature is a sign-off on a line of its own, followed by nothing but a name, titles and addresses."""
    lines = [line for line in _DEVICE.sub("", text).split("\n") if line.strip()]
    for place in range(max(len(lines) - _SIGNATURE_LINES, 1), len(lines) - 1):
        if _SIGN_OFF.fullmatch(lines[place].strip()) and not any(map(_is_sentence, lines[place + 1 :])):
            return "\n".join(lines[:place])
    return "\n".join(lines)


def _is_sentence(line: str) -> bool:
    words = line.split()
    in_lower_case = sum(word.strip(".,!?").isalpha() and word.islower() for word in words)
    return len(words) > _SIGNATURE_LINE_WORDS or (len(words) > 2 and in_lower_case > len(words) / 2)
