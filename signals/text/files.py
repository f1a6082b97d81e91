"""Reads text files as people really save them, and writes them back the same way."""

import codecs
import json
import os
import re
import stat
from pathlib import Path

from msgspec import Struct

from store.errors import UserError

MAX_DEPTH = 200  # of nesting, in any format
# Lines of plain ASCII would outvote the few that show the encoding. One of each run is left as their context.
_ASCII_LINES = re.compile(rb"\A[\t\r\n -~]*+\Z|^(?:[\t -~]*+\r?\n(?=[\t -~]*+\r?\n))++", re.MULTILINE)
# Python's "utf-16" would write its own byte order, so a mark is kept apart from the text that follows it.
_AFTER_MARK = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
}


class Decoded(Struct, frozen=True):
    """Text with its line ends as they were. Bytes that fit no character read as U+FFFD."""

    text: str
    encoding: str = "utf-8"
    bom: bytes = b""

    def encode(self, text: str) -> bytes:
        """Raises UnicodeEncodeError if a legacy encoding cannot hold `text`."""
        return self.bom + text.encode(self.encoding)

    @property
    def newline(self) -> str:
        """The commonest line end."""
        both = self.text.count("\r\n")
        counts = {"\n": self.text.count("\n") - both, "\r\n": both, "\r": self.text.count("\r") - both}
        return max(counts, key=counts.__getitem__)


def decode(data: bytes) -> Decoded:
    """A file in any encoding. Never fails. The first one beyond ASCII takes 0.1 s, to load the detector."""
    import chardet

    detected = chardet.detect(
        _ASCII_LINES.sub(b"", data),
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        exclude_encodings=["shift_jis_2004"],  # it reads a backslash as a yen sign; cp932 does not
        max_bytes=len(data) + 1,
        compat_names=False,
        prefer_superset=True,
    )
    content = _read_as(data, detected["encoding"] or "utf-8")  # it names none for binary data
    # What is added to plain ASCII is written as UTF-8, which is what agents read.
    return Decoded(content.text) if content.text.isascii() and len(content.text) == len(data) else content


def unicode_text(data: bytes) -> str:
    """A file whose format prescribes Unicode and starts in ASCII, such as JSON. Nothing is guessed."""
    return _read_as(data, json.detect_encoding(data)).text


def unicode_encoding(head: bytes) -> str:
    """The encoding of such a file, from its first bytes."""
    return _read_as(head, json.detect_encoding(head)).encoding


def _read_as(data: bytes, encoding: str) -> Decoded:
    bom = data[: len("".encode(encoding))]
    encoding = _AFTER_MARK.get(bom, encoding)
    return Decoded(data[len(bom) :].decode(encoding, "replace"), encoding, bom)


def read_bytes(path: Path, limit: int) -> bytes:
    """The content of a regular file of at most `limit` bytes.

    Only FileNotFoundError means that the file is gone; every other failure is a UserError.
    """
    try:
        descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK)  # a FIFO must not block us
        try:
            status = os.fstat(descriptor)
            if not stat.S_ISREG(status.st_mode):
                raise UserError(f"{path} is not a regular file.", hint="Name a file, not a folder or device.")
            if status.st_size > limit:
                raise UserError(
                    f"{path} is too large: {status.st_size:,} bytes, over the limit of {limit:,}.",
                    hint="Split it into smaller files.",
                )
            with open(descriptor, "rb", closefd=False) as file:
                return file.read()
        finally:
            os.close(descriptor)
    except FileNotFoundError:
        raise
    except OSError as error:
        raise UserError(f"{path} cannot be read: {error.strerror}.", hint="Check its permissions.") from error


def read_or_empty(path: Path, limit: int) -> bytes:
    """As `read_bytes`, where a file that cannot be read counts as one with nothing in it."""
    try:
        return read_bytes(path, limit)
    except (FileNotFoundError, UserError):
        return b""


def well_formed(text: str) -> str:
    """Replace lone surrogates, which SQLite, JSON encoders and the model APIs all refuse."""
    return text if text.isascii() else text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
