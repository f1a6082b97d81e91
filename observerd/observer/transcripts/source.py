"""Opens a transcript as lines of UTF-8, whatever its form on disk."""

import codecs
import errno
import io
import json
import os
import stat
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import BinaryIO

from signals.text.files import unicode_encoding, unicode_text
from signals.text.json_size import MAX_VALUES, has_more_values

MAX_LINE = 64 * 1024 * 1024
MAX_CHAT_VALUES = 2 * MAX_VALUES
_CHUNK = 256 * 1024
_WINDOWS, _WINDOW = 32, 4096


class TooLong(int):
    """Stands for a line that is over the limit, and is its length."""

    kind = "line over 64 MB"


class TooManyValues(TooLong):
    kind = f"line of over {MAX_VALUES:,} values"


@dataclass(frozen=True)
class Source:
    file: BinaryIO
    status: os.stat_result
    plain: bool  # offsets are the file's own, so it can be tailed; any other form is read afresh

    def lines(self, start: int, *, ended: bool = False) -> Iterator[bytes | TooLong]:
        """Whole lines. One with no line end is still being written, unless the file has `ended`."""
        if self.plain:
            self.file.seek(start)
        else:
            while start > 0 and (passed := len(self.file.read(min(start, _CHUNK)))):
                start -= passed
        for line in iter(partial(self.file.readline, _CHUNK), b""):
            if line[-1] == 10:
                yield line
                continue
            rest, whole = self._long_line(line)
            if whole or ended:
                yield rest
            if not whole:
                return
            del rest

    def _long_line(self, head: bytes) -> tuple[bytes | TooLong, bool]:
        buffer, size, part = io.BytesIO(), 0, head
        while part:
            size += len(part)
            if size <= MAX_LINE:
                buffer.write(part)
            if part[-1] == 10:
                break
            part = self.file.readline(_CHUNK)
        if size > MAX_LINE:
            return TooLong(size), bool(part)
        line = buffer.getvalue()
        return TooManyValues(size) if has_more_values(line) else line, bool(part)

    def fingerprint(self, size: int) -> int:
        """A checksum of the first `size` bytes. Past 128 KB, it takes both ends and even samples."""
        read = partial(os.pread, self.file.fileno())
        if sampled(size):
            starts = (index * (size - _WINDOW) // (_WINDOWS - 1) for index in range(_WINDOWS))
            return zlib.crc32(b"".join(read(_WINDOW, start) for start in starts))
        return zlib.crc32(read(size, 0))


def sampled(size: int) -> bool:
    return size > _WINDOWS * _WINDOW


class _Stream(io.RawIOBase):
    """Chunks of bytes as a file."""

    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks, self._rest = filter(None, chunks), memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: memoryview) -> int:  # type: ignore[override]
        rest = self._rest or memoryview(next(self._chunks, b""))
        size = min(len(buffer), len(rest))
        buffer[:size], self._rest = rest[:size], rest[size:]
        return size


def _decompressed(file: BinaryIO) -> Iterator[bytes]:
    import zstandard

    try:
        reader = zstandard.ZstdDecompressor().stream_reader(file, read_across_frames=True, closefd=False)
        yield from iter(partial(reader.read, _CHUNK), b"")
    except zstandard.ZstdError as error:
        raise OSError(errno.EINVAL, "it is not a sound zstd file") from error


def _transcoded(file: BinaryIO, encoding: str) -> Iterator[bytes]:
    for text in codecs.iterdecode(iter(partial(file.read, _CHUNK), b""), encoding, "replace"):
        yield text.encode()


def _unrolled(file: BinaryIO, size: int) -> Iterator[bytes]:
    """Early versions of Gemini CLI kept a chat as one document: a header that holds the messages."""
    if size > MAX_LINE:
        raise OSError(errno.EFBIG, "it is one JSON document of over 64 MB")
    text = unicode_text(file.read())
    if has_more_values(text, MAX_CHAT_VALUES):
        raise OSError(errno.EFBIG, f"it is one JSON document of over {MAX_CHAT_VALUES:,} values")
    try:
        chat = json.loads(text)
        del text
        messages = chat.pop("messages")
        yield from (json.dumps(record).encode() + b"\n" for record in (chat, *messages))
    except (ValueError, RecursionError, LookupError, TypeError, AttributeError) as error:
        raise OSError(errno.EINVAL, "it is not a whole Gemini CLI chat") from error


@contextmanager
def open_source(path: str) -> Iterator[Source]:
    """Raises OSError, also while reading."""
    # Without O_NONBLOCK a FIFO would block us.
    with open(path, "rb", _CHUNK, opener=lambda name, flags: os.open(name, flags | os.O_NONBLOCK)) as file:
        status = os.fstat(file.fileno())
        if not stat.S_ISREG(status.st_mode):
            raise OSError(errno.EINVAL, "it is not a regular file")
        head = os.pread(file.fileno(), 4, 0)
        is_zeroed = head.startswith(b"\0\0")  # by a crash; the lines after that are still good
        if path.endswith(".zst"):
            chunks = _decompressed(file)
        elif path.endswith(".json"):
            chunks = _unrolled(file, status.st_size)
        elif (encoding := unicode_encoding(head)) != "utf-8" and not is_zeroed:
            chunks = _transcoded(file, encoding)
        else:
            yield Source(file, status, plain=True)
            return
        yield Source(io.BufferedReader(_Stream(chunks), _CHUNK), status, plain=False)
