"""Removing links, and the marks of HTML, Markdown and forums.

A text is prose with some markup in it, not a document in one format, so no parser applies: a Markdown parser would
take an indented paragraph for code, and an HTML parser would swallow what follows "a<b".
Every repetition in these patterns is bounded or anchored, which keeps the time linear in the length of the text.
"""

import html

import regex

_ESCAPED_BREAK = regex.compile(r"(?<![\w\\])(?:\\[rnt])+|(?:\\[rnt])++(?![a-z])|(?:\\[rn]){2,}")

_NOT_TEXT = regex.compile(
    r"<!--.{0,5000}?-->|<(style|script|head|pre)\b[^<>]{0,500}>(?:(?!<\1\b).)*?</\1>|\[(img|code)\][^\[]*+\[/\2\]"
    r"|^ {0,3}```[^`\n]*\n(?:(?!```).)*+```|<[!?](?:doctype|xml)[^<>]*+>",
    regex.DOTALL | regex.IGNORECASE | regex.MULTILINE,
)
_ATTRIBUTE = r"""\s++[\w:-]++\s*+=\s*+(?:"[^"<>]*+"|'[^'<>]*+'|[^\s<>]++)"""
# An attribute with no value counts only after one that has a value, or "a<b and c>d" would be a tag.
_TAG = regex.compile(
    rf"</?(?P<name>[a-z][a-z0-9:-]{{0,30}})(?:{_ATTRIBUTE}(?:{_ATTRIBUTE}|\s++[\w:-]++)*+)?\s*+/?>"
    r"|\[/?(?P<name>[biu]|url|color|size|font|list|spoiler|center)(?:=[^\[\]]{0,500})?\]",
    regex.IGNORECASE,
)
_INLINE_TAGS = {"a", "b", "i", "u", "s", "em", "strong", "span", "font", "mark", "sub", "sup", "url", "color", "size"}
_ENTITY = regex.compile(r"&(?:[a-zA-Z]{2,8}|#\d{2,6}|#x[0-9a-fA-F]{2,5});")

_IMAGE = regex.compile(r"!\[[^\[\]\n]*+\]\([^()\n]*+\)")
_LABELLED_LINK = regex.compile(r"\[([^\[\]\n]++)\]\([^()\s]*+(?: \"[^\"\n]*+\")?\)")
_LINE_MARK = regex.compile(
    r"^ *+(?:#{1,6} +|[-*+\u2022] +|[-=_*](?: *+[-=_*]){2,}+ *+$)|(?<![-=_*~#])[-=_*~#]{8,}", regex.MULTILINE
)
_EMPHASIS = regex.compile(r"(?<![\w*`~])(\*{1,3}|_{1,3}|~~|`)(?=[\p{L}\p{N}])([^*_`~\n]++)(?<! )\1(?![\w*`])")
# Hashtags and @names go where they stand outside a sentence. Inside one they are words, and lose only their sign.
_LOOSE_TAGS = regex.compile(r"(?<=^|[.!?\p{So}])(?: *+[#@]\p{L}\w*+)++ *+$|^(?: *+@\p{L}\w*+)++:?", regex.MULTILINE)
_TAG_SIGN = regex.compile(r"(?<!\S)[#@](?=\p{L}\w)")

_ADDRESS = (
    r"(?:https?://|ftp://|\bwww\.(?=\w))[^\s<>]++"
    r"|(?<![\w.@+-])(?:[\w.+-]++@[\w-]++\.[\w.-]++|(?:[a-z0-9-]++\.)++(?:com|org|net|edu|gov|io|ly|be|co|uk)/[^\s<>]*+)"
)
_LINK = regex.compile(rf"(?P<opening>[(<\[]?)(?P<address>{_ADDRESS})(?P<closing>>?)", regex.IGNORECASE)
_CLOSING_MARKS = ".,;:!?)]\"'"


def with_plain_line_breaks(text: str) -> str:
    r"""One kind of line break, also where an export has spelled it out as `\n`."""
    return "\n".join(_ESCAPED_BREAK.sub("\n", text).splitlines())


def without_markup(text: str) -> str:
    text = _TAG.sub(_in_place_of_tag, _NOT_TEXT.sub("\n", text))
    # Entities come after the tags, since a tag that is escaped was typed as text.
    text = _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)
    text = _LABELLED_LINK.sub(r"\1", _IMAGE.sub("", text))
    text = _EMPHASIS.sub(r"\2", _LINE_MARK.sub(" ", text))
    return _TAG_SIGN.sub("", _LOOSE_TAGS.sub("", text))


def _in_place_of_tag(tag: regex.Match[str]) -> str:
    return "" if tag["name"].lower() in _INLINE_TAGS else "\n"


def without_links(text: str) -> str:
    """Without web and e-mail addresses. A sentence that ends in one keeps its full stop."""
    if not any(sign in text.lower() for sign in ("/", "@", "www.")):  # which spares most texts the search
        return text
    kept, end = "", 0
    for link in _LINK.finditer(text):
        kept += text[end : link.start()].rstrip(" ")
        end = link.end()
        marks = link["address"][len(link["address"].rstrip(_CLOSING_MARKS)) :]
        if link["opening"]:
            is_alone_in_brackets = bool(link["closing"]) or marks.startswith((")", "]"))
            kept += "" if is_alone_in_brackets else f" {link['opening']}"
            marks = marks.lstrip(")]")
        if kept[-1:].isalnum():
            kept += marks
    return kept + text[end:]
