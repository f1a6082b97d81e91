"""The places whose change can matter to a project."""

import os
from collections.abc import Iterable, Iterator

from msgspec import Struct

from observerd.base import team
from signals.git.branches import OPERATIONS

_REF_FOLDERS = ("refs", "reftable", "worktrees")
# Commits change the refs, but the index and the logs change on mere reads.
_GIT_NAMES = frozenset({"HEAD", "packed-refs", "shallow", "gitdir", *OPERATIONS})
_NOTE_ENDINGS = (".md", ".mdc", "rules", "settings.json", "settings.local.json")
MAX_FLAT_WATCHES = 24  # each costs a thread; the rescan covers the rest


class WatchedPaths(Struct, frozen=True):
    root: str
    common_dir: str | None
    folders: tuple[str, ...] = ()  # the checkouts, then the other folders that hold notes
    memory: str | None = None
    files: frozenset[str] = frozenset()  # the notes, and untracked paths that an assessment relies on

    def watches(self) -> dict[str, bool]:
        """Each folder to watch, and whether recursively."""
        wanted = dict.fromkeys((self.root, *self.folders[:MAX_FLAT_WATCHES]), False)
        if self.memory:
            wanted[self.memory] = True
        if self.common_dir:
            wanted[self.common_dir] = False
            wanted |= {f"{self.common_dir}/{name}": True for name in _REF_FOLDERS}
        return wanted

    def concerns(self, path: str) -> bool:
        """Whether an event on this path, in a watched folder, calls for an audit."""
        if self.common_dir and path.startswith(f"{self.common_dir}/"):
            parts = path[len(self.common_dir) + 1 :].split("/")
            if path.endswith(".lock"):
                return False
            inner = parts[2:] if parts[0] == "worktrees" else parts
            return not inner or inner[0] in _GIT_NAMES or inner[0] in _REF_FOLDERS
        return path in self.files or path.lower().endswith((*_NOTE_ENDINGS, "/.git", f"/{team.FILE}"))

    def fingerprint(self) -> int:
        """Changes when any of these places does, whether or not an event said so."""
        folders = (self.root, *self.folders, self.memory or "")
        files = (f"{self.root}/{team.FILE}", *self.files, *self._git_files())
        return fingerprint(folders + files)

    def _git_files(self) -> Iterator[str]:
        if self.common_dir:
            for folder, inner, names in os.walk(self.common_dir):
                inner[:] = [
                    name for name in inner if name == "worktrees" or self.concerns(f"{folder}/{name}")
                ]
                yield from filter(self.concerns, (f"{folder}/{name}" for name in names))


def fingerprint(paths: Iterable[str]) -> int:
    total = 0
    for path in paths:
        try:
            status = os.stat(path)
        except OSError:
            continue
        total += hash((path, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns))
    return total
