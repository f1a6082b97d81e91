"""Which commit added, changed and deleted each path: one pass over the log, then increments."""

import re
from collections.abc import Mapping
from concurrent.futures import Future
from functools import cached_property

import msgspec

from signals.git.command import GitError, git, text
from signals.git.snapshot import Snapshot
from signals.secrets import redact
from store.cache import Cache

MAX_COMMITS = 20_000
_RESAVE_AFTER = 200  # commits; until then, reading the increment is cheaper than writing the whole
_STRIDES = (16, 64, 256)
_SHORT = 500  # commits; in so short a history, looking at one more costs little
_STATUSES = "AMD"
_MAY_HOLD_SECRET = re.compile(r"=|://|[A-Za-z]\d\w*[A-Za-z]|\d[A-Za-z]\w*\d|[A-Z\d]{16}|[Pp]assw|PASSW")


class Commit(msgspec.Struct, frozen=True, array_like=True, gc=False):
    sha: str
    time: int
    parents: tuple[str, ...]
    subject: str

    @property
    def short(self) -> str:
        return self.sha[:7]


class Change(msgspec.Struct, frozen=True):
    status: str  # A, M or D
    commit: Commit


class _Log(msgspec.Struct, array_like=True):
    commits: list[Commit] = []  # parents first
    changes: dict[str, list[int]] = {}  # by path: three times the commit's index, plus the status
    is_whole: bool = True  # git could read every commit that it was asked for


class History:
    """The commits that lead to one snapshot."""

    def __init__(self, repo: Snapshot, cache: Cache) -> None:
        log = _load(repo, cache)
        self.commits = log.commits
        self.broken = not log.is_whole
        self.cut_at = _cut_at(repo, log.commits) if repo.shallow else frozenset[str]()
        self.complete = not (self.broken or self.cut_at)  # the clone hides nothing; the cap may
        self._changes = log.changes
        self._later: dict[str, frozenset[str]] = {}

    @property
    def paths(self) -> Mapping[str, object]:
        """Keyed by every path that a commit ever held."""
        return self._changes

    @cached_property
    def by_sha(self) -> dict[str, Commit]:
        return {commit.sha: commit for commit in self.commits}

    @cached_property
    def capped(self) -> bool:
        """Whether there are older commits than the `MAX_COMMITS` that are read."""
        parents = (parent for commit in self.commits for parent in commit.parents)
        return not self.broken and any(parent not in self.by_sha for parent in parents)

    @cached_property
    def position(self) -> dict[str, int]:
        return {commit.sha: index for index, commit in enumerate(self.commits)}

    def changes(self, path: str) -> list[Change]:
        """Oldest first."""
        return [Change(_STATUSES[code % 3], self.commits[code // 3]) for code in self._changes.get(path, ())]

    def changes_after(self, path: str, sha: str) -> list[Change]:
        later = self.after(sha)
        return [change for change in self.changes(path) if change.commit.sha in later] if later else []

    def after(self, sha: str) -> frozenset[str]:
        """The commits that `sha` does not contain."""
        if sha not in self._later:
            later, reached = [], {sha}
            for commit in reversed(self.commits):
                if commit.sha in reached:
                    reached.update(commit.parents)
                else:
                    later.append(commit.sha)
            self._later[sha] = frozenset(later)
        return self._later[sha]

    def milestones(self, sha: str) -> list[Commit]:
        """The parent of `sha`, then ever older ancestors. Nearby commits share these, and so their cost."""
        commit, line = self.by_sha[sha], []
        while commit.parents and commit.parents[0] in self.by_sha:
            commit = self.by_sha[commit.parents[0]]
            line.append(commit)
        line.reverse()
        strides = _STRIDES if len(line) < _SHORT else _STRIDES[::2]
        depths = [len(line) - 1, *(max(0, (len(line) - step // 2) // step * step) for step in strides)]
        return [line[depth] for depth in dict.fromkeys(depths)] if line else []

    def sequels(self, sha: str) -> list[Commit]:
        """Two commits of the main line that came soon after `sha`."""
        commit, line, later = self.commits[-1], [], self.after(sha)
        while commit.parents and commit.parents[0] in later:
            commit = self.by_sha[commit.parents[0]]
            line.append(commit)
        return [line[-step] for step in (2, 16) if step <= len(line)]

    def current_at(self, time: float) -> Commit:
        """The newest commit of the main line that is not younger than `time`, or else its oldest."""
        commit = self.commits[-1]
        while commit.time > time and commit.parents and commit.parents[0] in self.by_sha:
            commit = self.by_sha[commit.parents[0]]
        return commit


def _cut_at(repo: Snapshot, commits: list[Commit]) -> frozenset[str]:
    """The commits that a shallow clone shows without the parents that they have."""
    roots = [commit.sha for commit in commits if not commit.parents]
    if not roots:
        return frozenset()
    raw = text(git(repo.root, "log", "--no-walk", "--format=raw", *roots, "--"))
    return frozenset(re.findall(r"^commit (\w+).*\ntree \w+\nparent ", raw, re.MULTILINE))


def _load(repo: Snapshot, cache: Cache) -> _Log:
    key = f"{repo.root}:{'HEAD' if repo.pending else repo.ref}"
    if saved := cache.get("history-2", key):
        log = msgspec.msgpack.decode(saved, type=_Log)
        known, tip = len(log.commits), log.commits[-1].sha
        if tip == repo.commit:
            return log
        if _extend(log, repo, f"^{tip}") and any(tip in commit.parents for commit in log.commits[known:]):
            if len(log.commits) - known > _RESAVE_AFTER:
                _save(log, cache, key)
            return log
    log = _Log()
    log.is_whole = _extend(log, repo)
    if not log.commits:
        raise GitError(f"The history of {repo.root} cannot be read.", hint="Check it with `git fsck`.")
    if log.is_whole and not repo.shallow:  # a shallow clone can be deepened under the same tip
        _save(log, cache, key)
    return log


def _save(log: _Log, cache: Cache, key: str) -> None:
    cache.put("history-2", key, msgspec.msgpack.encode(log))


def ask_log(repo: Snapshot, *limits: str) -> Future[bytes]:
    columns = "--format=%x00%H %ct %P%x01%<(100,trunc)%s"
    flags = ("-z", "--date-order", "--name-status", "--no-renames", columns)
    return repo.ask("log", *flags, f"-{MAX_COMMITS}", repo.commit, *limits, "--", ok=(0, 128))


def _extend(log: _Log, repo: Snapshot, *limits: str) -> bool:
    """Append the commits that can be read, and say whether those were all."""
    output = ask_log(repo, *limits).result()
    seen: set[str] = set()
    wanted = {repo.commit}
    for record in reversed(text(b"\0" + output).split("\0\0")[1:]):
        header, *items = record.rstrip("\0").split("\0")
        numbers, _, subject = header.partition("\1")
        sha, time, *parents = numbers.split()
        index = len(log.commits)
        log.commits.append(Commit(sha, int(time), tuple(parents), subject.strip()))
        seen.add(sha)
        wanted.update(parents)
        for status, path in zip(items[::2], items[1::2], strict=False):
            log.changes.setdefault(path, []).append(3 * index + {"A": 0, "D": 2}.get(status[-1], 1))
    _redact_subjects(log.commits, len(log.commits) - len(seen))
    missing = wanted - seen - {commit.sha for commit in log.commits}
    return not missing or len(seen) == MAX_COMMITS


def _redact_subjects(commits: list[Commit], first: int) -> None:
    """Subjects are cached and quoted. A full search of each would take as long as reading the log."""
    for index, commit in enumerate(commits[first:], first):
        if _MAY_HOLD_SECRET.search(commit.subject):
            commits[index] = msgspec.structs.replace(commit, subject=redact(commit.subject))
