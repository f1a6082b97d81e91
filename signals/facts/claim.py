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
from signals.notes.markup import breaks_in
from signals.symbols.files import extension, may_be_build_file, role
from signals.text.spelling import as_on_disk
from store.records import Claim

T = TypeVar("T")


class ClaimFacts:
    def __init__(self, neighbours: Neighbours, code: Codebase | None, claim: Claim) -> None:
        self.neighbours, self.claim_set = neighbours, neighbours.claim_set
        self.claim, self.reading = claim, neighbours.reading(claim)
        self._code = code
        self._memo: dict[object, Any] = {}
        self.checked = False  # some rule could measure the claim
        self.waiting = False
        self.watched: set[str] = set()
        self.unknown: list[str] = []
        self.git_failed = False

    @property
    def code(self) -> Codebase:
        assert self._code is not None, "only rules with needs_code=False run without a repository"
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
    def is_private(self) -> bool:
        """Whether the claim was written for this machine alone."""
        return self._code is None or self.note_path not in self.code.repo.files

    def is_authority(self, path: str) -> bool:
        """Whether a word in this file can be what the note meant: no sample data, and no other package."""
        is_data = extension(path) in ("json", "html", "xml") and not may_be_build_file(path)
        folder, _, name = (self.note_path or "").rpartition("/")
        is_nested = bool(folder) and "/." not in f"/{folder}" and name.upper() in ("CLAUDE.MD", "AGENTS.MD")
        return role(path) == "code" and not is_data and (not is_nested or path.startswith(folder + "/"))

    def stance(self, mention: Mention) -> Stance:
        return self.reading.stance(mention)

    def line_of(self, mention: Mention | None) -> int:
        return self.claim.line_start + (breaks_in(self.claim.text[: mention.start]) if mention else 0)

    def written(self, mention: Mention | None = None) -> Commit:
        return self.code.dating.written(self.claim, self.line_of(mention))

    def earlier(self, mention: Mention | None = None) -> list[Commit]:
        """The commit of the writing, then a few before it: notes are often committed after the change."""
        written = self.written(mention)
        return [written, *self.code.once(_milestones, written.sha)]

    def is_later(self, commit: Commit, mention: Mention | None = None) -> bool:
        """Whether the commit came after the words were written."""
        return commit.sha in self.code.history.after(self.written(mention).sha)

    def replaced(self, mention: Mention, text: str) -> str:
        """The claim with the mention corrected."""
        return self.claim.text[: mention.start] + text + self.claim.text[mention.end :]

    def watch(self, *keys: str) -> None:
        self.watched.update(keys)

    def wait(self) -> None:
        """Something that the claim names has uncommitted changes."""
        self.waiting = True
        self.watch(watches.UNCOMMITTED)

    def on_disk(self, path: Path) -> bool:
        path = as_on_disk(path)
        exists = os.path.exists(path)
        self.watch(watches.disk_key(path, exists))
        return exists

    def holders(self, word: str) -> list[str]:
        self.watch(watches.word_key(word))
        return self.code.words.holders(word)


def _milestones(code: Codebase, sha: str) -> list[Commit]:
    return code.history.milestones(sha)
