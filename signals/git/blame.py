"""The commit that last wrote each line of a file."""

import re

from signals.git.command import git
from signals.git.snapshot import Snapshot

_HUNK = re.compile(rb"^([0-9a-f]{40,64}) \d+ (\d+) (\d+)$", re.MULTILINE)


def blame(repo: Snapshot, path: str) -> list[str]:
    """One commit for each line. Changes of spacing do not count as writing."""
    output = git(repo.root, "blame", "-w", "--incremental", repo.commit, "--", path, timeout=20)
    hunks = sorted((int(first), int(count), sha.decode()) for sha, first, count in _HUNK.findall(output))
    return [sha for _, count, sha in hunks for _ in range(count)]
