"""One claim under examination: what it says, the code, and what its assessment turns out to depend on."""

import os
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar, cast

from signals import watches
from signals.anchors.mention import Mention, Stance
from signals.facts.codebase import Codebase
from signals.facts.dating import relative
from signals.facts.neighbours import Neighbours
from signals.git.history import Commit
from signals.notes.locations import Kind
from signals.notes.markup import breaks_in
from signals.symbols.files import extension, may_be_build_file, role
from signals.symbols.tokens import find_word
from signals.text.spelling import as_on_disk
from store.records import Claim

T = TypeVar("T")

_OPENING = 4  # characters of mark-up that may come before the subject of an entry


class ClaimFacts:
    def __init__(self, neighbours: Neighbours, code: Codebase | None, claim: Claim) -> None:
        self.neighbours, self.claim_set = neighbours, neighbours.claim_set
        self.claim, self.reading = claim, neighbours.reading(claim)
        self._code = code
        self._memo: dict[object, Any] = {}
        self.checked = False  # some rule could measure the claim
        self.watched: set[str] = set()
        self.unknown: list[str] = []
        self.git_failed = False

    @property
    def has_code(self) -> bool:
        return self._code is not None

    @property
    def code(self) -> Codebase:
        assert self._code is not None, "this rule needs a repository"
        return self._code

    def once(self, work: Callable[["ClaimFacts"], T]) -> T:
        """Lets several rules share one piece of work."""
        if work not in self._memo:
            self._memo[work] = work(self)
        return cast(T, self._memo[work])

    @cached_property
    def note_path(self) -> str | None:
        """The note's path in the repository, if it lies there."""
        return relative(Path(self.claim.file), self.code.repo.root) if self.claim.file else None

    @property
    def file_kind(self) -> Kind:
        note = self.claim_set.notes.get(self.claim.file or "")
        return note.kind if note else "memory"

    @property
    def is_private(self) -> bool:
        """Whether the claim was written for this machine alone."""
        return not self.has_code or not self.code.now.has_file(self.note_path or "")

    def is_authority(self, path: str) -> bool:
        """Whether a word in this file can be what the note meant: no sample data, and no other package."""
        is_data = extension(path) in ("json", "html", "xml") and not may_be_build_file(path)
        return role(path) == "code" and not is_data and self.covers(path)

    def covers(self, path: str) -> bool:
        """The instructions of a package speak for its folder alone."""
        folder, _, name = (self.note_path or "").rpartition("/")
        is_nested = bool(folder) and "/." not in f"/{folder}" and name.upper() in ("CLAUDE.MD", "AGENTS.MD")
        return not is_nested or path.startswith(folder + "/")

    def stance(self, mention: Mention) -> Stance:
        return self.reading.stance(mention)

    def line_at(self, position: int) -> int:
        return self.claim.line_start + breaks_in(self.claim.text[:position])

    def written(self, mention: Mention | None = None) -> Commit:
        line = self.line_at(mention.start) if mention else self.claim.line_start
        if self.note_path and not self.code.dating.committed_in(self.claim, line):
            self.code.reads.add(watches.name_key(self.note_path))  # committing the note dates the line
        return self.code.dating.written(self.claim, line)

    def earlier(self, mention: Mention | None = None) -> list[Commit]:
        """The commit of the writing, then a few before it: notes are often committed after the change."""
        written = self.written(mention)
        return [written, *self.code.reads.once(self.code.history.milestones, written.sha)]

    def is_later(self, commit: Commit, mention: Mention | None = None) -> bool:
        """Whether the commit came after the words were written."""
        return commit.sha in self.code.history.after(self.written(mention).sha)

    def held_until(self, commit: Commit | None, mention: Mention) -> bool:
        """Whether the note named the thing before this commit took it away."""
        if commit is None:
            return False
        if self.is_later(commit, mention):
            return True
        # The line was edited then or since. Unless it now speaks of the change, it was only tidied.
        if self.stance(mention) or not self.note_path or not commit.parents:
            return False
        if not self.code.existed(self.note_path, commit.parents[0]):
            return False
        words = self.claim.text[mention.start : mention.end]
        return find_word(self.code.text(self.note_path, commit.parents[0]), words) >= 0

    def opens_entry(self, start: int) -> bool:
        """Whether the words at `start` are what an item, a row or a line of a tree is about."""
        return start <= _OPENING and self.claim.kind in ("tree", "item", "row")

    def on_disk(self, path: Path) -> bool:
        path = as_on_disk(path)
        exists = os.path.exists(path)
        self.neighbours.reads.add(watches.disk_key(path, exists))
        return exists
