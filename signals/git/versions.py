"""The committed versions of one file, on this branch and on the others."""

import os
from collections.abc import Iterator
from pathlib import Path

from signals.git.command import git, text

_MAX_COMMITS = 200
_RAW = ("--raw", "--no-abbrev", "--no-renames", "--full-history", "--diff-merges=first-parent")


class FileHistory:
    def __init__(self, checkout: Path, file: str) -> None:
        self._checkout, self._name = checkout, os.path.relpath(file, checkout)
        self._blobs: dict[str, bytes] = {}

    def here(self) -> Iterator[bytes | None]:
        """Its versions in the history of HEAD, newest first. None stands for no file."""
        for _, old, new in self._changes("HEAD"):
            yield from (new, old)

    def elsewhere(self) -> Iterator[tuple[str, bytes | None, bytes | None]]:
        """Each change that HEAD lacks: the branch that has it, or `stash`, and the versions around it."""
        stashes = self._log("--walk-reflogs", "--format=%H", "refs/stash", "--").split()
        for source, old, new in self._changes("^HEAD", "--branches", "--remotes", *stashes):
            yield "stash" if source in stashes else source, old, new

    def _changes(self, *revisions: str) -> Iterator[tuple[str, bytes | None, bytes | None]]:
        source = ""
        listing = self._log(*_RAW, "--format=%S", f"--max-count={_MAX_COMMITS}", *revisions, "--", self._name)
        for line in filter(None, listing.split("\n")):
            if line.startswith(":"):
                old, new = line.split(" ")[2:4]
                yield source, self._blob(old), self._blob(new)
            else:
                source = line

    def _log(self, *args: str) -> str:
        # There may be no stash, and no commit yet.
        return text(git(self._checkout, "log", "--ignore-missing", *args))

    def _blob(self, blob: str) -> bytes | None:
        if not blob.strip("0"):
            return None
        if blob not in self._blobs:  # a partial clone may lack it
            self._blobs[blob] = git(self._checkout, "cat-file", "blob", blob, ok=(0, 128))
        return self._blobs[blob]
