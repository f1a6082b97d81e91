"""Reads text files as people really save them, and writes them back the same way."""

import codecs
import os
import stat
from dataclasses import dataclass
from pathlib import Path

from store.errors import UserError

MAX_DEPTH = 200  # of nesting, in any format
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)


@dataclass(frozen=True, slots=True)
class Decoded:
    """Text with its line ends as they were. `encode(text)` gives the original bytes back."""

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


def sniff(head: bytes) -> tuple[str, bytes]:
    """The likely encoding and the byte order mark of a file that starts with `head`."""
    for bom, encoding in _MARKS:
        if head.startswith(bom):
            return encoding, bom
    even, odd = head[:512:2].count(0), head[1:512:2].count(0)
    if max(even, odd) > max(len(head[:512]) // 8, 4 * min(even, odd)):
        return ("utf-16-be" if even > odd else "utf-16-le"), b""
    return "utf-8", b""


def decode(data: bytes) -> Decoded:
    """Never fails: bytes that are not Unicode are read as Windows-1252, else as Latin-1."""
    likely, bom = sniff(data)
    for encoding in (likely, "cp1252"):
        try:
            return Decoded(data[len(bom) :].decode(encoding), encoding, bom)
        except UnicodeDecodeError:
            continue
    return Decoded(data[len(bom) :].decode("latin-1"), "latin-1", bom)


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


def well_formed(text: str) -> str:
    """Replace lone surrogates, which SQLite, JSON encoders and the model APIs all refuse."""
    return text if text.isascii() else text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
