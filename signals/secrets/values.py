"""Reads the value after a marker to its end, and decides whether it is a secret."""

import re
from typing import Literal, NamedTuple

from signals.secrets import wording
from signals.secrets.spans import MARK, Secret

# How firmly the place says that a secret stands there.
#   literal: nothing else can, as in quotes or after `NAME=`
#   open: code or prose can too, as after `name:`
#   hint: usually something else does, as after `cache_key =` or "token" in a sentence
Place = Literal["literal", "open", "hint"]

WINDOW = 200  # a value is judged by this much of it, so that a line full of markers costs linear time
QUOTES = {'"': '"', "'": "'", "`": "`", "“": "”", "‘": "’", "「": "」", "«": "»"}

# What can follow a closing quote: a space, the next field of JSON or of a call, or text in another script.
_AFTER_QUOTE = (
    r"""(?=[,;.:)\]}>/*`"'\\]{0,6}(?:\s|$)|[\]})]{0,9}+,[\[{]{0,2}\\?["'][\w$@.-]{1,60}+\\?["']"""
    r"|,[a-z_]{4,30}+=|\\n|[^\x00-\x7f])"
)
# With escapes, as in code and the shell; or without, where a backslash may be the last character.
_QUOTED_BODIES = (r"""(?>'"'"'|'\\''|\\(?!'"'"').|[^\r\n])*?""", r"[^\r\n]*?")
_BARE = r"[^\s，。；、）]*+"


class Value(NamedTuple):
    start: int
    end: int
    quoted: bool


def secret_at(text: str, start: int, kind: str, place: Place, extent: str = "") -> Secret | None:
    """The value that starts here, if secret. `extent` is a pattern for one that ends before a space does."""
    value = _read(text, start, start + WINDOW, extent)
    if value.quoted and place == "open" and text[start] != "`":
        place = "literal"
    if not is_secret(text[value.start : value.end], kind, place):
        return None
    if value.end >= start + WINDOW - 10:
        value = _read(text, start, len(text), extent)
    return Secret(kind, value.start, value.end)


def is_secret(value: str, kind: str, place: Place) -> bool:
    if wording.is_placeholder(value):
        return False
    if place == "hint":
        return _looks_made(value, kind)
    if MARK in value:  # part of it was hidden before
        return True
    if place == "literal":
        return kind == "password" or not _is_about_a_key(value)
    if len(value) < (4 if kind == "password" else 8):
        return False
    return not (wording.is_prose(value) or wording.is_code(value) or wording.is_path(value))


def _looks_made(value: str, kind: str) -> bool:
    if len(value) < (8 if kind == "password" else 16) or " " in value or not value.isascii():
        return False
    return wording.is_noisy(value) and not wording.is_written(value)


def _is_about_a_key(value: str) -> bool:
    """Keys, unlike passwords, are often counted, described, kept in files, or named by their variable."""
    if len(value) < 6 or re.fullmatch(r"[\d._-]{1,9}", value) or wording.is_path(value):
        return True
    if wording.is_all_familiar(value):
        return True
    return bool(re.fullmatch(r"[A-Z]+(?:_[A-Z0-9]+)+|\S+(?: \S+){2,}", value)) and wording.is_written(value)


def line_before(text: str, position: int) -> str:
    return re.split(r"[\r\n]", text[max(0, position - WINDOW) : position])[-1]


def _read(text: str, start: int, limit: int, extent: str) -> Value:
    before = line_before(text, start)
    opening = re.compile(r'"""|\\?["\']|[`“‘「«]').match(text, start, limit)
    if opening and (quoted := _quoted(text, opening, limit, before)):
        return quoted
    template = re.compile(
        r"(?:\$?\{\{ .*? \}\}|\$\([a-z][\w-]* [^()\n]*\)|<[a-z]+(?: [a-z]+)+>)|\(secret removed\)"
    )
    spaced = template.match(text, start, min(limit, start + WINDOW))
    run = re.compile(_BARE).match(text, spaced.end() if spaced else start, limit)
    assert run
    value = text[start : run.end()]
    if "\\n" in before:  # the text is a string in which lines end so
        value = value.partition("\\n")[0]
    if extent and (own := re.match(extent, value)):
        value = own[0]
    return Value(start, start + len(_without_closers(value, before)), quoted=False)


def _quoted(text: str, opening: re.Match[str], limit: int, before: str) -> Value | None:
    """A quote closes the value only where the text can go on after it, so a value may hold quotes."""
    quote, start = opening[0], opening.end()
    is_inside = before.count(quote) % 2 == 1
    if is_inside and re.compile(r"[,;.)\]}]{0,4}(?:\s|$)").match(text, start):
        return Value(start, start, quoted=True)  # the quote ends a prompt, as in `ask("Password: ")`
    if is_inside and quote == "`":
        return None
    mark = re.escape(QUOTES.get(quote, quote))
    is_last = rf"(?![^\w\s]{{0,6}}{mark}[^\w\s]{{0,6}}(?:\s|$))"  # of two such quotes in a word's tail
    closing = mark + is_last + _AFTER_QUOTE
    end = min(limit, start + 20 * WINDOW)
    for body in _QUOTED_BODIES:
        if closed := re.compile(f"({body}){closing}").match(text, start, end):
            return Value(start, closed.end(1), quoted=True)
    rest = re.compile(r"[^\r\n]*+").match(text, start, limit)
    assert rest
    return Value(start, rest.end(), quoted=True) if rest.end() >= start + WINDOW - 10 else None


def _without_closers(value: str, before: str) -> str:
    """Leave to the surrounding text the quote or bracket that it opened."""
    for quote in "`\"'":
        is_open = len(re.findall(rf"{quote}(?<![A-Za-z]'(?=[a-z]))", before)) % 2 == 1
        closer = rf"\\?{quote}(?:[,;.:)\]}}*]{{0,4}}$|[,:]\\?[\"']\w{{2}})"
        if is_open and (closed := re.search(closer, value)):
            return value[: closed.start()]
    if before.count("(") > before.count(")") and value.count(")") > value.count("("):
        return re.sub(r"\)[,;.:]?$", "", value)
    return value
