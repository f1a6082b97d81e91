"""The commit that was current when a line of a note was written."""

import re
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path

import msgspec

from signals.git.blame import blame
from signals.git.command import GitError, git
from signals.git.history import Commit, History
from signals.git.snapshot import Snapshot
from signals.notes import front_matter
from signals.notes.markup import lines_of
from signals.notes.note import Note
from signals.text.files import decode
from store.cache import Cache
from store.records import Claim

_LEAD = re.compile(r"\A(?:[\s>*+│├└─|-]|\d{1,9}[.)] )*+")


class Dating:
    def __init__(self, repo: Snapshot, history: History, notes: Mapping[str, Note], cache: Cache) -> None:
        self._repo, self._history, self._notes, self._cache = repo, history, notes, cache
        self._lines: dict[str, list[str | None]] = {}
        self._times: dict[str, float] = {}
        self._unblamed: set[Path] = set()

    def written(self, claim: Claim, line: int) -> Commit:
        note = self._notes.get(claim.file or "")
        times = [claim.first_seen or float("inf")]
        if sha := self.committed_in(claim, line):
            return self._history.by_sha.get(sha) or self._oldest
        if note is not None:
            times.append(self._saved_at(note))
        return self._history.current_at(min(times))

    def is_past_the_cap(self, claim: Claim) -> bool:
        """Whether the claim was committed before the oldest commit that is read."""
        sha = self.committed_in(claim, claim.line_start)
        return sha is not None and sha not in self._history.by_sha and self._history.capped

    def is_guessed(self, claim: Claim) -> bool:
        """Whether the old versions of its note, which would date it, cannot be read."""
        return bool(self.committed_in(claim, claim.line_start)) and Path(claim.file or "") in self._unblamed

    @cached_property
    def _oldest(self) -> Commit:
        return self._history.current_at(float("-inf"))

    def committed_in(self, claim: Claim, line: int) -> str | None:
        note = self._notes.get(claim.file or "")
        commits = self._blamed(note) if note else []
        return commits[line - 1] if 0 < line <= len(commits) else None

    def _saved_at(self, note: Note) -> float:
        if str(note.path) not in self._times:
            has_date = "modified" in note.text[: front_matter.body_start(note.text)]
            modified = front_matter.parse(note.text).modified if has_date else None
            self._times[str(note.path)] = min(modified or note.mtime, note.mtime)
        return self._times[str(note.path)]

    def _blamed(self, note: Note) -> list[str | None]:
        """A commit for each line of the note as it is on disk; None for a line that is not committed."""
        if str(note.path) not in self._lines:
            path = relative(note.path, self._repo.root)
            data = self._repo.read(path) if path else None
            found: list[str | None] = []
            if path and data is not None:
                now = _words_by_line(note.text)
                before = now if data == note.data else _words_by_line(decode(data).text)
                pairs = list(zip(before, self._blame(path, len(before)), strict=False))
                by_text = dict(pairs)
                found = [sha for _, sha in pairs] if now == before else [by_text.get(line) for line in now]
            self._lines[str(note.path)] = found
        return self._lines[str(note.path)]

    def _blame(self, path: str, lines: int) -> list[str]:
        changes = self._history.changes(path)
        last = changes[-1].commit.sha if changes else self._repo.commit
        key = f"{last}:{self._repo.files[path]}:{path}"
        if saved := self._cache.get("blame-1", key):
            return msgspec.msgpack.decode(saved, type=list[str])
        try:
            commits = blame(self._repo, path)
        except GitError:
            if not self._has_old_versions(path):
                self._unblamed.add(self._repo.root / path)
            return [last] * lines  # old versions are missing; no line is younger than this
        commits += [last] * (lines - len(commits))
        if self._history.complete:
            self._cache.put("blame-1", key, msgspec.msgpack.encode(commits))
        return commits

    def _has_old_versions(self, path: str) -> bool:
        """Blame also fails on other files, which it reads in search of a rename."""
        flags = ("--format=", "--numstat", "--no-renames")
        try:
            git(self._repo.root, "log", *flags, self._repo.commit, "--", path)
        except GitError:
            return False
        return True


def _words_by_line(text: str) -> list[str]:
    """Without list numbers and tree branches, which change when a neighbouring line goes."""
    return [_LEAD.sub("", line).rstrip() for line in lines_of(text)]


def relative(path: Path, root: Path) -> str | None:
    """The path as git spells it, if it lies in the checkout."""
    text, top = str(path), f"{root}/"
    return text[len(top) :] if text.startswith(top) else None
