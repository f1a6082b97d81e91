"""What differs between two commits."""

import msgspec

from signals.git.command import fields, git
from signals.git.snapshot import Snapshot
from store.cache import Cache


class Difference(msgspec.Struct, frozen=True, gc=False):
    path: str
    old: str | None  # blob ids; None where the file does not exist
    new: str | None


def differences(repo: Snapshot, old: str, new: str) -> list[Difference]:
    """The commits are given as full hashes."""
    if old == new:
        return []
    items = fields(repo.compare(old, new))
    found = []
    for header, path in zip(items[::2], items[1::2], strict=True):
        old_mode, new_mode, before, after, _ = header.removeprefix(":").split()
        found.append(Difference(path, _blob(old_mode, before), _blob(new_mode, after)))
    return found


def _blob(mode: str, name: str) -> str | None:
    """A submodule's entry names a commit of another repository, which this one does not have."""
    return None if mode in ("000000", "160000") else name


def renames(repo: Snapshot, cache: Cache, commit: str) -> dict[str, str]:
    """The new path by the old one, for the files that `commit` moved."""
    if saved := cache.get("renames-1", commit):
        return msgspec.msgpack.decode(saved, type=dict[str, str])
    flags = ("-r", "-z", "-M", "-l3000", "--name-status", "--diff-filter=R", "--no-commit-id")
    items = fields(git(repo.root, "diff-tree", *flags, commit))
    moved = dict(zip(items[1::3], items[2::3], strict=True))
    cache.put("renames-1", commit, msgspec.msgpack.encode(moved))
    return moved
