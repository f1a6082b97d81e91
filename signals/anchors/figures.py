"""The values, versions, counts and literal strings in a claim."""

import re
from collections.abc import Iterator

from signals.anchors.mention import Mention
from signals.anchors.parts import ClaimParts
from signals.text.english import word_set

NUMBER = r"(?<![\w.#-])-?\d{1,12}(?:[_,]\d{3}){0,4}(?:\.\d{1,9})?(?![\d_]|[.:/-]\d)"

_LITERAL = rf"""(?P<value>{NUMBER}|"[^"\n]{{1,80}}"|'[^'\n]{{1,80}}'|\b(?:[Tt]rue|[Ff]alse)\b)"""
_STATED = re.compile(
    r"[`*]{0,3}(?:(?:: ?[\w\[\]]{1,20})? {0,3}[=:] {0,3}| \(=? ?| (?:is|is set to|of) "
    r"|[^`;=]{0,80}?(?i:default(?:s to| is|s?:| =|)|デフォルト:?|默认:?) ?)"
    rf"[`*]{{0,3}}(?:{_LITERAL}|(?<=`)(?P<quoted>[\w./:-]{{1,80}})(?=`))"
)
_PORT = re.compile(
    r"(?i)(?:localhost:|127\.0\.0\.1:|0\.0\.0\.0:|\bport[\s:=*`]{1,6}|ポート ?|端口 ?)(\d{4,5})\b"
)
_VERSION = re.compile(
    r"(?<![\w@/.-])(?P<name>(?:(?:Spring|React|Tailwind|TanStack|Framer) )?[@.]?[A-Za-z][\w./-]{0,60}+)"
    r"(?:[`*]{0,3}(?: [Vv]ersion| SDK)?[`*:]{0,4} [(|]? ?[`*]{0,2}|@)(?P<least>>= ?|≥ ?)?[v^~]?"
    r"(?P<value>\d{1,3}(?:\.\d{1,3}){0,2})"
    r"(?P<plus>(?:\.x)?\+|(?:\.x)? \(?or (?:later|newer|higher|above)|以上)?"
    r"(?![\w%-]|\.\d|[,/]\d)"
)
_BEFORE_NUMBERS = word_set(
    "is are was has have at of to in on by for from with and or the all about over than every only max min"
    " step phase line lines port default page top last first"
)
_NUMERALS = ("three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve")
_COUNT = re.compile(
    rf"(?i)(?<![\w.#/:-])(?P<value>\d{{1,3}}(?:,\d{{3}})|\d{{1,5}}|{'|'.join(_NUMERALS)})\*{{0,2}}"
    r" (?:[\w-]{2,20} ){0,2}?(?P<noun>[a-z]{2,20}s|loc)\b"
)
_STRING = re.compile(r"[\w/.~-][\w/.:~-]{4,80}")


def value_mentions(claim_parts: ClaimParts, symbols: list[Mention]) -> Iterator[Mention]:
    """Values that are said of a name, ports, and strings that the code may hold letter for letter."""
    for symbol in symbols:
        if found := _STATED.match(claim_parts.text, symbol.end):
            group = "value" if found["value"] else "quoted"
            yield Mention("value", found[group], *found.span(group), symbol.form, owner=symbol.value)
    for found in _PORT.finditer(claim_parts.text):
        yield Mention("value", found[1], *found.span(1), "prose", owner="port")
    for code_span in claim_parts.code:
        text = re.sub(r"\A(?:GET|POST|PUT|PATCH|DELETE) ", "", code_span.text).strip("\"'")
        if (
            code_span.form == "span"
            and _STRING.fullmatch(text)
            and re.search(r"[A-Za-z\d][-:][\w]|\A/\w|\A~/", text)
        ):
            start = code_span.start + code_span.text.index(text)
            yield Mention("value", text, start, start + len(text), "span")


def version_mentions(claim_parts: ClaimParts) -> Iterator[Mention]:
    """A lower bound keeps a `+` at the end of its value."""
    for found in _VERSION.finditer(claim_parts.text):
        if found["name"].lower() in _BEFORE_NUMBERS:
            continue
        value = found["value"] + "+" * bool(found["least"] or found["plus"])
        yield Mention("version", value, *found.span("value"), "prose", owner=found["name"])


def count_mentions(claim_parts: ClaimParts) -> Iterator[Mention]:
    for found in _COUNT.finditer(claim_parts.prose):
        written = found["value"].lower()
        number = _NUMERALS.index(written) + 3 if written in _NUMERALS else int(written.replace(",", ""))
        if number >= 3:
            yield Mention("count", str(number), *found.span("value"), "prose", owner=found["noun"].lower())


def normal(literal: str) -> str:
    """One spelling for `40_000`, `40,000` and `40000.0`, and for either kind of quote."""
    text = literal.strip("\"'`")
    if re.fullmatch(NUMBER, text):
        return f"{float(re.sub('[_,]', '', text)):.12g}"
    return text.lower() if text in ("True", "False") else text


def literals_in(text: str) -> list[re.Match[str]]:
    return list(re.finditer(_LITERAL, text))
