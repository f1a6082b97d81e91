"""The files that one command changes, edited in memory."""

import contextlib
import itertools
import os
import secrets
import stat
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Literal

from msgspec.structs import replace

from observerd.review.edits import archive, drift
from observerd.review.edits.ledger import Edit, Ledger, begin
from signals.edits.outline import Outline, surroundings
from signals.git.command import GitError, git
from signals.git.locate import checkout_of
from signals.notes.note import MAX_NOTE
from signals.notes.split import split_claims
from signals.secrets import Secret, find_secrets, redact, within
from signals.text.files import Decoded, decode, read_bytes
from store import decisions
from store.db import Store
from store.decisions import Change, Decision, Rewrite
from store.errors import UserError
from store.ids import digest
from store.records import Claim, ClaimKind

NEW_FILE_MODE = 0o644
_secrets_of = lru_cache(maxsize=4)(find_secrets)
_claims_of = lru_cache(maxsize=8)(split_claims)


def read_exact(file: str) -> bytes | None:
    """A note's bytes; None if there is no such file."""
    # Notes are known by their real paths, so a link here is new, and may lead anywhere.
    if (real := os.path.realpath(file)) != file:
        raise UserError(
            f"{file} is a link to {real}; nothing was written.",
            hint="Run `observerd audit` to check the notes as they are now.",
        )
    try:
        return read_bytes(Path(file), MAX_NOTE)
    except FileNotFoundError:
        return None


def stored_form(claim: Claim, note: str) -> Claim:
    """The claim as the store keeps it. Other text, such as a column's heading, can mark its secret."""
    known = within(_secrets_of(note), claim.start, claim.end)
    return replace(claim, text=redact(claim.text, known), context=tuple(map(redact, claim.context)))


def digest_of(data: bytes | None) -> str:
    return "" if data is None else digest(data)


@dataclass
class EditedFile:
    """One file of a changeset."""

    file: str
    before: bytes | None
    mode: int
    ledger: Ledger
    foreign: bool  # not the file that review last wrote, or a descendant of it
    touched_by: frozenset[str] = frozenset()  # the decisions that change it
    exact: bool = True  # before any edit, the ledger gave the file's own bytes
    _present: tuple[str, dict[Claim, Claim]] | None = None  # with the text that they were split from

    @property
    def old_text(self) -> str | None:
        return None if self.before is None else decode(self.before).text

    @property
    def newline(self) -> str:
        return Decoded(self.ledger.text).newline

    def claims(self) -> list[Claim]:
        return [] if self.ledger.removed_by else _claims_of(self.ledger.text, self.file)

    def stored(self, claim: Claim) -> Claim:
        text = self.redacted(claim.start, claim.end)
        return replace(claim, text=text, context=tuple(map(redact, claim.context)))

    def present(self, up_to: int) -> dict[Claim, Claim]:
        """The claims by their stored forms, right as far as `up_to`. Edits past it cost nothing."""
        text = self.ledger.text
        if self._present is None or self._present[0][:up_to] != text[:up_to] or len(text) < up_to:
            self._present = text, {stored_form(claim, text): claim for claim in self.claims()}
        return {} if self.ledger.removed_by else self._present[1]

    def outline(self, start: int, end: int) -> Outline:
        return Outline(self.ledger.text, self.file, start, end)

    @cached_property
    def is_tracked(self) -> bool:
        checkout = checkout_of(Path(self.file).parent)
        try:
            return checkout is not None and bool(git(checkout, "ls-files", "-z", "--", self.file))
        except GitError:
            return True  # in doubt, leave no mark

    def secrets(self, start: int, end: int) -> list[Secret]:
        text = self.ledger.text
        first, last = surroundings(text, start, end)
        return within(_secrets_of(text[first:last]), start - first, end - first)

    def redacted(self, start: int, end: int) -> str:
        return redact(self.ledger.text[start:end], self.secrets(start, end))

    def after(self) -> bytes | None:
        encoding = self.ledger.encoding
        if not self.exact:
            raise UserError(
                f"{self.file} reads as {encoding}, but saving it so would change other bytes of it; "
                "nothing was written.",
                hint="Check its text in an editor, save it as UTF-8, and run `observerd audit`.",
            )
        text = self.ledger.render() or ""
        if not _fits(text, encoding):
            misfit = next((char for char in text if not _fits(char, encoding)), text)
            raise UserError(
                f"{self.file} is saved as {encoding}, which cannot hold {misfit[0]!r}; nothing was written.",
                hint="Edit the fix, or save the note as UTF-8.",
            )
        return self.ledger.to_bytes()


def _fits(text: str, encoding: str) -> bool:
    """Some encodings write a look-alike in place of a character that they lack."""
    return text.encode(encoding, "replace").decode(encoding, "replace") == text


def _gives(ledger: Ledger, data: bytes | None) -> bool:
    try:
        return ledger.to_bytes() == data
    except UnicodeEncodeError:
        return False


@dataclass
class Changeset:
    db: Store
    decision_id: str
    project_id: str
    edited_files: dict[str, EditedFile] = field(default_factory=dict)
    rewrites: list[Rewrite] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    brought: dict[str, str] = field(default_factory=dict)  # as in `Decision`
    _numbers: "itertools.count[int]" = field(default_factory=itertools.count)

    @cached_property
    def approvals(self) -> list[Decision]:
        return decisions.in_force(self.db, "approve", self.project_id)

    @contextlib.contextmanager
    def all_or_nothing(self) -> Iterator[None]:
        """A refusal inside the block leaves the changeset as it was."""
        files = {file: (one, one.ledger.copy(), one.touched_by) for file, one in self.edited_files.items()}
        rest = [*self.rewrites], [*self.warnings], {**self.brought}
        try:
            yield
        except UserError:
            self.edited_files = {file: one for file, (one, _, _) in files.items()}
            for one, ledger, touched_by in files.values():
                one.ledger, one.touched_by = ledger, touched_by
            self.rewrites, self.warnings, self.brought = rest
            raise

    def touch(self, edited: EditedFile) -> None:
        edited.touched_by |= {self.decision_id}

    def touched_by(self, decision_id: str) -> list[EditedFile]:
        return [edited for edited in self.touched() if decision_id in edited.touched_by]

    def open(self, file: str | Path) -> EditedFile:
        file = str(file)
        if file not in self.edited_files:
            self.edited_files[file] = _load(file, decisions.last_on_file(self.db, file))
        return self.edited_files[file]

    def edit(
        self,
        edited: EditedFile,
        how: Literal["cut", "rewrite", "insert"],
        *,
        kind: ClaimKind | None = None,
        proposal_id: str = "",
        mark: str = "",
        follows: str = "",
    ) -> Edit:
        """The name under which to change the file's ledger."""
        self.touch(edited)
        return Edit(
            id=f"{self.decision_id}/{next(self._numbers)}",
            decision_id=self.decision_id,
            how=how,
            kind=kind,
            mark=mark,
            proposal_id=proposal_id,
            follows_removal_of=follows,
        )

    def touched(self) -> list[EditedFile]:
        """New files come first and removals last, so that no index line ever points at nothing."""
        edited_files = (edited for edited in self.edited_files.values() if edited.touched_by)
        return sorted(
            edited_files, key=lambda edited: (bool(edited.ledger.removed_by), edited.before is not None)
        )

    def changes(self) -> tuple[Change, ...]:
        return tuple(
            Change(one.file, digest_of(one.before), digest_of(one.after()), one.mode, number)
            for number, one in enumerate(self.touched(), 1)
        )

    def new_texts(self) -> dict[Path, str | None]:
        return {Path(edited.file): edited.ledger.render() for edited in self.touched()}

    def old_texts(self) -> dict[Path, str | None]:
        return {Path(edited.file): edited.old_text for edited in self.touched()}


def new_decision_id() -> str:
    return f"{time.strftime('%Y%m%d-%H%M%S')}-{secrets.token_hex(4)}"


def new_changeset(db: Store, project_id: str) -> Changeset:
    return Changeset(db, new_decision_id(), project_id)


def _load(file: str, last: Decision | None) -> EditedFile:
    data, ledger, mode = read_exact(file), None, NEW_FILE_MODE
    if last:
        mode = next(change.mode for change in last.changes if change.file == file)
        with contextlib.suppress(UserError):  # a lost archive must not stop new approvals
            ledger = ledger_since(last, file, data)
    if data is not None:
        mode = stat.S_IMODE(os.stat(file).st_mode)
    foreign = ledger is None
    if ledger is None:
        ledger = begin(decode(data or b""))
        ledger.removed_by = "someone" if data is None else ""
    return EditedFile(file, data, mode, ledger, foreign, exact=_gives(ledger, data))


def ledger_since(decision: Decision, file: str, data: bytes | None) -> Ledger | None:
    """The ledger that a decision left, brought up to the file's present bytes; None if it is another file."""
    ledger = archive.ledger(decision, file)
    if data is None or ledger.removed_by:
        return ledger if _gives(ledger, data) else None
    content = decode(data)
    if _gives(ledger, data):
        if ledger.render() != content.text:
            _reread(ledger, content.encoding)
        return ledger
    is_converted = content.encoding.startswith("utf") or ledger.encoding.startswith("utf")
    # Plain ASCII, for one, does not tell which encoding the hidden text needs.
    if ledger.bom + content.text.encode(ledger.encoding, "replace") != data:
        if is_converted:
            ledger.encoding, ledger.bom = content.encoding, content.bom
        elif not _reread(ledger, content.encoding):
            content = Decoded(data.decode(ledger.encoding, "replace"), ledger.encoding)
    drift.catch_up(ledger, content)
    return ledger


def _reread(ledger: Ledger, encoding: str) -> bool:
    """Read the ledger's bytes in another encoding, if all of them survive that.

    What is left of a note after a cut can be detected differently, and claims are found by today's reading.
    """
    try:
        saved = {segment.text: segment.text.encode(ledger.encoding) for segment in ledger.segments}
        reread = {text: data.decode(encoding) for text, data in saved.items()}
        if any(reread[text].encode(encoding) != data for text, data in saved.items()):
            return False
    except UnicodeError:
        return False
    for segment in ledger.segments:
        segment.text = reread[segment.text]
    ledger.encoding = encoding
    return True
