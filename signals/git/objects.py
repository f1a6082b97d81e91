"""Reads blobs through one `git cat-file`, which can stay open for many small requests."""

import subprocess
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import IO

from signals.git.command import GitError, start

_BATCH = 100  # ids in one write: fewer than the smallest pipe holds, so that neither side can block
_CHUNK = 1024 * 1024
_TIMEOUT = 120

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
    def __init__(self, root: Path) -> None:
        self._root = root
        self._process: subprocess.Popen[bytes] | None = None

    def read(self, ids: Sequence[str], limit: int) -> dict[str, bytes]:
        """Blobs that are missing or over `limit` bytes are left out."""
        process = self._process or self._start()
        deadline = threading.Timer(_TIMEOUT, process.kill)
        deadline.daemon = True
        deadline.start()
        try:
            batches = (ids[at : at + _BATCH] for at in range(0, len(ids), _BATCH))
            return {blob: data for batch in batches for blob, data in _exchange(process, batch, limit)}
        except (OSError, EOFError) as error:
            self.close()
            note_missing(*ids)
            message = f"git cat-file cannot read some files in {self._root}."
            raise GitError(message, hint="Check the repository with `git fsck`.") from error
        finally:
            deadline.cancel()

    def _start(self) -> subprocess.Popen[bytes]:
        self._process = start(self._root, "cat-file", "--batch")
        assert self._process.stderr is not None
        # Complaints about damaged objects would fill the pipe, and git would wait.
        threading.Thread(target=self._process.stderr.read, daemon=True).start()
        return self._process

    def close(self) -> None:
        if process := self._process:
            self._process = None
            with suppress(OSError), process:
                process.kill()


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
