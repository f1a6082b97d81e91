"""Decodes transcript JSON: quickly where it is clean, and forgivingly where it is not."""

import codecs
import json
from collections.abc import Callable
from typing import TypeVar

import msgspec
from msgspec import Raw

from observerd.observer.transcripts.repair import repaired
from signals.text.json_size import MAX_VALUES, has_more_values

T = TypeVar("T")

MALFORMED = "malformed line"
FAILURES = (msgspec.DecodeError, ValueError, RecursionError)
_MAX_TRIES = 10  # each may read the rest of the line


class Unusable(Exception):
    """Its argument is the kind of fault, in our own words."""


def decoded(decode: Callable[[bytes], T], line: bytes, agent: str) -> T:
    """One record, repaired if msgspec refuses it. Raises Unusable."""
    try:
        return decode(line)
    except FAILURES:
        clean = repaired(line)
    if parse(clean, dict[str, Raw]) is None:
        raise Unusable(MALFORMED)
    try:
        return decode(clean)
    except FAILURES:
        raise Unusable(f"{agent} record of unknown shape") from None


def records_in(line: bytes) -> tuple[list[bytes], bool]:
    """The whole records with which a faulty line ends, and whether they are all of it."""
    # Only the records' bounds are sought, and Latin-1 keeps to one byte of memory for each byte.
    text = line.removeprefix(codecs.BOM_UTF8).decode("latin-1").strip(" \r\n")
    decoder = json.JSONDecoder(strict=False)
    records: list[bytes] = []
    end = tries = 0
    whole = True
    while (start := text.find('{"', end)) >= 0 and tries < _MAX_TRIES:
        if text[end:start].strip():
            records, whole = [], False
            if len(text) > MAX_VALUES:  # the count below reads the rest of such a line
                tries += 1
        # After a tear, what passed for the inside of a string turns out to be values.
        if not records and has_more_values(text[start:]):
            break
        try:
            end = decoder.raw_decode(text, start)[1]
            records.append(text[start:end].encode("latin-1"))
        except FAILURES:
            records, whole, end, tries = [], False, start + 1, tries + 1
    return (records, whole) if records and end == len(text) else ([], False)


def parse(data: Raw | bytes | str, kind: type[T]) -> T | None:
    """A part of a record; None if it is absent or has another shape."""
    if isinstance(data, str) and has_more_values(data):  # JSON inside a string was not counted with its line
        return None
    try:
        return msgspec.json.decode(data, type=kind)
    except FAILURES:
        return None


def text_of(content: Raw) -> str:
    """The text of a string, or of a list of content blocks."""
    try:
        return words_of(msgspec.json.decode(content))
    except UnicodeDecodeError:
        return text_of(Raw(bytes(content).decode("utf-8", "replace").encode()))
    except FAILURES:
        return ""


def words_of(content: object) -> str:
    blocks = content if isinstance(content, list) else [content]
    texts = (block.get("text") if isinstance(block, dict) else block for block in blocks)
    return "\n".join(text for text in texts if isinstance(text, str))


def first_text(*values: object) -> str:
    for value in values:
        if value and isinstance(value, str):
            return value
    return ""
