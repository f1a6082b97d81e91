"""Mends the small faults that agents leave in JSON, as bytes: as text, a line takes far more memory."""

import codecs
import io
import re
from collections.abc import Iterator
from functools import partial

_CHUNK = 256 * 1024
_LEAD = re.compile(rb"(?:\xef\xbb\xbf|\x00++)*+")
_STRING_OR_CONSTANT = re.compile(rb'"(?:[^"\\]++|\\.)*+"?|(NaN|-?Infinity)', re.DOTALL)
_SOUND = rb"[^\\\x00-\x1f]++|\\ud[89ab]\w\w\\ud[c-f]\w\w|\\(?!ud[89a-f])."
_NEXT_FAULT = re.compile(rb"(?:%b)*+(\\ud\w{3}|[\x00-\x1f])" % _SOUND, re.IGNORECASE)


def repaired(line: bytes) -> bytes:
    """Without a byte order mark, NaN, half a surrogate pair, bare control characters or faulty UTF-8."""
    mended, position = io.BytesIO(), 0
    for start, end, replacement in _faults(line):
        mended.write(memoryview(line)[position:start])
        mended.write(replacement)
        position = end
    mended.write(memoryview(line)[position:])
    mended.seek(0)
    clean = io.BytesIO()
    for text in codecs.iterdecode(iter(partial(mended.read, _CHUNK), b""), "utf-8", "replace"):
        clean.write(text.encode())
    return clean.getvalue()


def _faults(line: bytes) -> Iterator[tuple[int, int, bytes]]:
    """Where each starts and ends, and what to put in its place."""
    if lead := _LEAD.match(line):
        yield 0, lead.end(), b""
    for token in _STRING_OR_CONSTANT.finditer(line):
        position, end = token.span()
        if token[1]:
            yield position, end, b"null"
            continue
        if line[end - 1 : end] != b'"':
            return  # the line is torn
        while fault := _NEXT_FAULT.match(line, position, end):
            position = fault.end()
            is_control = len(fault[1]) == 1
            yield fault.start(1), position, b"\\u%04x" % (ord(fault[1]) if is_control else 0xFFFD)
