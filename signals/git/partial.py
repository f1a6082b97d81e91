"""What a partial clone left out."""

import re
from pathlib import Path

from signals.git.command import git, text
from signals.git.snapshot import MAX_BLOB

_SIZE_LIMIT = re.compile(r"blob:limit=(\d+)([kmg]?)", re.IGNORECASE)
_UNITS = {"": 1, "k": 2**10, "m": 2**20, "g": 2**30}


def filters(root: Path) -> list[str]:
    """The values of --filter with which the repository was cloned or fetched."""
    found = git(root, "config", "--get-regexp", r"^remote\..*\.partialclonefilter$", ok=(0, 1))
    return [line.rpartition(" ")[2] for line in text(found).splitlines()]


def lacks_only_large_files(root: Path) -> bool:
    """Whether the files that are absent are those which would be too large to read anyway."""
    if used := filters(root):
        return all(_size_limit(each) >= MAX_BLOB for each in used)
    # A copy of a partial clone does not record the filter, but its packs say that the gaps are meant.
    return any(any(folder.glob("pack/*.promisor")) for folder in _object_folders(root))


def _size_limit(spec: str) -> int:
    found = _SIZE_LIMIT.fullmatch(spec)
    return int(found[1]) * _UNITS[found[2].lower()] if found else 0


def _object_folders(root: Path) -> list[Path]:
    own = root / text(git(root, "rev-parse", "--git-path", "objects")).rstrip("\n")
    counts = text(git(root, "count-objects", "-v"))
    return [own, *map(Path, re.findall(r"^alternate: (.+)$", counts, re.MULTILINE))]
