"""One pinned commit of a repository."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar, cast

from signals.git.command import GitError, fields, git, text
from signals.git.locate import is_shallow
from signals.git.objects import ObjectReader

T = TypeVar("T")

MAX_BLOB = 2 * 1024 * 1024

# Git runs in other processes, so it can work while we do. Each thread reserves 72 MB of address space.
_ahead = ThreadPoolExecutor(max_workers=2)


class Snapshot:
    """Paths are relative to `root`, with forward slashes. Any member may raise GitError."""

    def __init__(self, root: Path, commit: str, ref: str = "HEAD", *, pending: bool = False) -> None:
        self.root = root  # a checkout
        self.commit = commit
        self.ref = ref  # how the commit was chosen, for messages
        self.pending = pending  # it is before or after an uncommitted change, so the disk does not count
        self._blobs: dict[str, bytes] = {}
        self._asked: dict[object, Future[bytes]] = {}
        self._compared: dict[tuple[str, str], bytes] = {}
        self._derived: dict[Hashable, Any] = {}
        self._reader: ObjectReader | None = None
        self._others: dict[str, Snapshot] = {commit: self}

    def at(self, commit: str) -> "Snapshot":
        """The same repository at another commit, given as a full hash."""
        if commit not in self._others:
            other = self._others[commit] = Snapshot(self.root, commit, commit[:7])
            other._blobs, other._others = self._blobs, self._others
        return self._others[commit]

    def ask(self, command: str, *args: str, ok: tuple[int, ...] = (0,), timeout: float = 60) -> Future[bytes]:
        """Start a git command, unless it was started before. Its output is kept."""
        key = (command, args, ok)
        if key not in self._asked:
            self._asked[key] = _ahead.submit(git, self.root, command, *args, ok=ok, timeout=timeout)
        return self._asked[key]

    def derived(self, name: Hashable, work: Callable[[], T]) -> T:
        """What follows from the commit alone is worked out once, for the rules and the checks of edits."""
        if name not in self._derived:
            self._derived[name] = work()
        return cast(T, self._derived[name])

    def read_ahead(self) -> None:
        """Start on what every assessment needs."""
        _ = self._tree, self._status, self._files  # the last holds a thread until the first is done

    @property
    def _tree(self) -> Future[bytes]:
        return self.ask("ls-tree", "-r", "-z", "--full-tree", self.commit)

    @cached_property
    def files(self) -> dict[str, str]:
        """The blob id of each file and symbolic link."""
        return self._files.result()

    @cached_property
    def _files(self) -> Future[dict[str, str]]:
        """Parsed on a thread too, while the caller waits for other git commands."""
        tree, tab = self._tree, 12 + len(self.commit)  # "100644 blob <id>\t<path>"
        return _ahead.submit(
            lambda: {row[tab + 1 :]: row[12:tab] for row in fields(tree.result()) if row[7] == "b"}
        )

    @cached_property
    def submodules(self) -> frozenset[str]:
        return self._of_mode("160000 ")

    @cached_property
    def symlinks(self) -> frozenset[str]:
        return self._of_mode("120000 ")

    def _of_mode(self, mode: str) -> frozenset[str]:
        listing = self._tree.result()
        rows = fields(listing) if mode.encode() in listing else ()
        return frozenset(row.partition("\t")[2] for row in rows if row.startswith(mode))

    @cached_property
    def folders(self) -> frozenset[str]:
        return frozenset(folders_of(self.files) | folders_of(top + "/" for top in self.submodules)) - {""}

    def blobs(self, ids: Iterable[str]) -> dict[str, bytes]:
        """Contents by blob id, in one batch. Blobs that are missing or over `MAX_BLOB` are left out."""
        wanted = set(ids)
        if unread := [blob for blob in wanted if blob not in self._blobs]:
            with self._reading() as reader:
                self._blobs |= reader.read(unread, MAX_BLOB)
        return {blob: self._blobs[blob] for blob in wanted if blob in self._blobs}

    def compare(self, old: str, new: str) -> bytes:
        """As `ObjectReader.compare`. The output is kept."""
        if (old, new) not in self._compared:
            with self._reading() as reader:
                self._compared[old, new] = reader.compare(old, new)
        return self._compared[old, new]

    def _reading(self) -> AbstractContextManager[ObjectReader]:
        return nullcontext(self._reader) if self._reader else closing(ObjectReader(self.root))

    @contextmanager
    def kept_open(self) -> Iterator[None]:
        """Let the same git processes serve every read inside the block. For one thread only."""
        outer = self._reader
        with self._reading() as reader:
            self._reader = reader
            try:
                yield
            finally:
                self._reader = outer

    def read_many(self, paths: Iterable[str]) -> dict[str, bytes]:
        """Contents by path, in one batch. Files that are absent, unreadable or too large are left out."""
        ids = {path: self.files[path] for path in paths if path in self.files}
        found = self.blobs(ids.values())
        return {path: found[blob] for path, blob in ids.items() if blob in found}

    def read(self, path: str) -> bytes | None:
        return self.read_many([path]).get(path)

    def changed_since(self, commit: str) -> frozenset[str] | None:
        """The paths that differ from `commit`, or None if that commit can no longer be read."""
        if commit == self.commit:
            return frozenset()
        flags = ("-r", "-z", "--name-only", "--no-renames")
        try:
            return frozenset(fields(git(self.root, "diff-tree", *flags, commit, self.commit)))
        except GitError:
            return None

    @cached_property
    def shallow(self) -> bool:
        return is_shallow(self.root)

    @cached_property
    def uncommitted(self) -> frozenset[str]:
        """Paths of the checkout that are changed, deleted or untracked (and not ignored)."""
        return self._status.result()

    @cached_property
    def _status(self) -> Future[frozenset[str]]:
        return _ahead.submit(self._read_status)

    def _read_status(self) -> frozenset[str]:
        if self.pending:
            return frozenset()
        # No option stops `status` from running clean filters, so each one is blanked by name.
        keys = git(self.root, "config", "-z", "--name-only", "--get-regexp", r"^filter\.", ok=(0, 1))
        drivers = {key.rpartition(".")[0] for key in fields(keys)}
        blank = {"clean": "", "smudge": "", "process": "", "required": "false"}
        config = {f"{driver}.{name}": value for driver in drivers for name, value in blank.items()}
        flags = ("--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignore-submodules=all")
        return frozenset(entry[3:] for entry in fields(git(self.root, "status", *flags, config=config)))


def folders_of(files: Iterable[str]) -> set[str]:
    """At every depth. With "", the top one, unless there are no files."""
    found: set[str] = set()
    for parent in {path.rpartition("/")[0] for path in files}:
        folder = parent
        while folder not in found:
            found.add(folder)
            folder = folder.rpartition("/")[0]
    return found


def resolve(root: Path, revision: str) -> str | None:
    """The full hash of the commit that `revision` names, or None if it names none."""
    found = git(
        root, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}", ok=(0, 1)
    )
    return text(found).strip() or None


def head(root: Path) -> Snapshot | None:
    """The checkout's HEAD, or None before the first commit."""
    commit = resolve(root, "HEAD")
    return Snapshot(root, commit) if commit else None
