"""Tells a repository from its clones and copies, by what the file system knows. Nothing is written."""

import os
from contextlib import suppress
from pathlib import Path

from signals.text.files import read_or_empty
from store.moves import Mark

# Git makes these with the repository, and seldom touches them again. `mv` keeps their dates, even across
# file systems, and a clone has its own.
_FIRST_FILES = ("description", "hooks", "info/exclude", "branches", "objects/info", "refs", "config")
_MAX_REFLOG = 64 * 1024 * 1024
_SECOND = 1_000_000_000


def mark_of(common_dir: str | None) -> Mark | None:
    """None if no git directory is there."""
    if common_dir is None or not os.path.isfile(f"{common_dir}/HEAD"):
        return None
    status = os.stat(common_dir)
    dates = {name: found.st_mtime_ns for name, found in _first_files(common_dir).items()}
    return Mark(status.st_dev, status.st_ino, dates)


def _first_files(common_dir: str) -> dict[str, os.stat_result]:
    found = {}
    for name in _FIRST_FILES:
        with suppress(OSError):
            found[name] = os.lstat(f"{common_dir}/{name}")
    return found


def same_origin(one: Mark | None, other: Mark | None) -> bool:
    """Whether one `git init` or `git clone` made both: they are one repository, or exact copies of it."""
    if one is None or other is None:
        return False
    return any(_same_date(date, other.dates[name]) for name, date in one.dates.items() if name in other.dates)


def _same_date(one: int, other: int) -> bool:
    # Some file systems and backups keep whole seconds only.
    return min(one, other) in (max(one, other), max(one, other) // _SECOND * _SECOND)


def same_folder(one: Mark | None, other: Mark | None) -> bool:
    """The inode alone would not do: a deleted folder's is soon given to another."""
    return one is not None and other is not None and one.inode == other.inode and same_origin(one, other)


def crossed_file_systems(old: Mark, old_place: str, new: Mark) -> bool:
    """Within one file system a move keeps the inode, so there another inode means a copy."""
    if old.device == new.device or not same_origin(old, new):
        return False
    nearest = next(folder for folder in Path(old_place).parents if os.path.isdir(folder))
    return os.stat(nearest).st_dev == old.device  # a disk that is merely unplugged has not been left


def made_at(common_dir: str) -> float:
    """When the repository was made, or copied to where it is."""
    return min((status.st_ctime for status in _first_files(common_dir).values()), default=0.0)


def renamed_since(old: str, new: str, since: float) -> bool:
    """Whether `new`, or a folder above it that `old` was not in, shows a rename as its last change."""
    folders = (folder for folder in (Path(new), *Path(new).parents) if folder not in Path(old).parents)
    return any(status.st_ctime > max(status.st_mtime, since) for status in map(os.stat, folders))


def visits(common_dir: str, commit: str) -> list[str]:
    """How HEAD came to this commit each time, in git's words: `commit`, `clone`, `pull` and so on."""
    reflog = read_or_empty(Path(common_dir, "logs", "HEAD"), _MAX_REFLOG).decode(errors="replace")
    entries = (line.partition("\t") for line in reflog.split("\n"))
    return [reason for fields, _, reason in entries if fields.split(" ")[1:2] == [commit]]
