"""The commit that last wrote each line of a file."""

import re
from concurrent.futures import Future

from signals.git.snapshot import Snapshot

_HUNK = re.compile(rb"^([0-9a-f]{40,64}) \d+ (\d+) (\d+)$", re.MULTILINE)


def ask_blame(repo: Snapshot, path: str) -> Future[bytes]:
    return repo.ask("blame", "-w", "--incremental", repo.commit, "--", path, timeout=20)


def blame(repo: Snapshot, path: str) -> list[str]:
    """One commit for each line. Changes of spacing do not count as writing."""
    output = ask_blame(repo, path).result()
    hunks = sorted((int(first), int(count), sha.decode()) for sha, first, count in _HUNK.findall(output))
    return [sha for _, count, sha in hunks for _ in range(count)]
