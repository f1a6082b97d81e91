"""Reads blobs, and compares commits, through git processes that stay open for many small requests."""

import math
import os
import re
import selectors
import subprocess
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import IO

from signals.git.command import GitError, start

_BATCH = 100  # ids in one write: fewer than the smallest pipe holds, so that neither side can block
_CHUNK = 1024 * 1024
_TIMEOUT = 120
_TWO_HASHES = re.compile("[0-9a-f]{40,64} [0-9a-f]{40,64}")
_END = b"/\n"  # diff-tree repeats a line that names no commit, and no path starts like this one

_missing: ContextVar[set[str]] = ContextVar("missing")


@contextmanager
def noting_missing() -> Iterator[set[str]]:
    """Collects the ids or paths of the blobs that are asked for in vain inside the block."""
    missing: set[str] = set()
    token = _missing.set(missing)
    try:
        yield missing
    finally:
        _missing.reset(token)


def note_missing(*names: str) -> None:
    _missing.get(set()).update(names)


class ObjectReader:
    """Each process starts with the first request for it."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._processes: dict[str, subprocess.Popen[bytes]] = {}
        self._deadline = math.inf  # of the request under way

    def read(self, ids: Sequence[str], limit: int) -> dict[str, bytes]:
        """Blobs that are missing or over `limit` bytes are left out."""
        try:
            with self._asking("cat-file", "--batch") as process:
                batches = (ids[at : at + _BATCH] for at in range(0, len(ids), _BATCH))
                return {blob: data for batch in batches for blob, data in _exchange(process, batch, limit)}
        except (OSError, EOFError) as error:
            note_missing(*ids)
            message = f"git cat-file cannot read some files in {self._root}."
            raise GitError(message, hint="Check the repository with `git fsck`.") from error

    def compare(self, old: str, new: str) -> bytes:
        """The output of `git diff-tree --raw -z` for two commits, given as full hashes."""
        if not _TWO_HASHES.fullmatch(f"{old} {new}"):  # git would ignore what it cannot read
            raise GitError(f"{old} and {new} are not both full hashes.")
        flags = ("--stdin", "--always", "-r", "-z", "--raw", "--no-renames")
        try:
            with self._asking("diff-tree", *flags) as process:
                return _compare(process, old, new)
        except (OSError, EOFError) as error:
            message = f"git diff-tree cannot compare {old[:7]} with {new[:7]} in {self._root}."
            raise GitError(message, hint="Check the repository with `git fsck`.") from error

    @contextmanager
    def _asking(self, command: str, *args: str) -> Iterator[subprocess.Popen[bytes]]:
        process = self._processes.get(command) or self._start(command, *args)
        self._deadline = time.monotonic() + _TIMEOUT
        try:
            yield process
        except BaseException:
            self.close()  # the rest of this answer would be taken for the next
            raise
        finally:
            self._deadline = math.inf

    def _start(self, command: str, *args: str) -> subprocess.Popen[bytes]:
        process = self._processes[command] = start(self._root, command, *args)
        errors, process.stderr = process.stderr, None
        threading.Thread(target=self._watch, args=(process, errors), daemon=True).start()
        return process

    def _watch(self, process: subprocess.Popen[bytes], errors: IO[bytes]) -> None:
        """End git if an answer is late. Drop its complaints about damage, which would fill the pipe."""
        with errors, selectors.PollSelector() as selector:
            selector.register(errors, selectors.EVENT_READ)
            while not selector.select(timeout=_TIMEOUT / 100) or os.read(errors.fileno(), 4096):
                if time.monotonic() > self._deadline:
                    process.kill()

    def close(self) -> None:
        while self._processes:
            _, process = self._processes.popitem()
            with suppress(OSError), process:
                process.kill()


def _compare(process: subprocess.Popen[bytes], old: str, new: str) -> bytes:
    assert process.stdin is not None
    assert process.stdout is not None
    process.stdin.write(f"{new} {old}\n".encode() + _END)
    process.stdin.flush()
    answer = bytearray()
    while not answer.endswith(b"\0" + _END):
        line = process.stdout.readline()
        is_unknown = not answer and line == _END
        if not line or is_unknown:
            raise EOFError
        answer += line
    return bytes(answer).removesuffix(_END).partition(b"\0")[2]  # it starts with the hash of `new`


def _exchange(
    process: subprocess.Popen[bytes], ids: Sequence[str], limit: int
) -> Iterator[tuple[str, bytes]]:
    assert process.stdin is not None
    assert process.stdout is not None
    process.stdin.write("".join(f"{blob}\n" for blob in ids).encode())
    process.stdin.flush()
    for blob in ids:
        header = process.stdout.readline().split()
        if not header:
            raise EOFError
        if header[-1].isdigit():
            size = int(header[-1])
            if size <= limit and header[1] == b"blob":
                yield blob, _exactly(process.stdout, size + 1)[:-1]
            else:
                for done in range(0, size + 1, _CHUNK):
                    _exactly(process.stdout, min(_CHUNK, size + 1 - done))
        else:
            note_missing(blob)


def _exactly(stream: IO[bytes], size: int) -> bytes:
    data = stream.read(size)
    if len(data) < size:
        raise EOFError
    return data
