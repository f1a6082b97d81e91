"""Carries out the decisions of one command so that a kill at any point can be made good.

The order is: archive, intent, notes, outcome. Callers hold `recovery.LOCK`.
"""

import contextlib
import errno
import shutil
from collections.abc import Sequence
from pathlib import Path

from observerd.base.files import sync_folder, write_atomically
from observerd.review import guards
from observerd.review.edits import archive
from observerd.review.edits.changeset import Changeset, read_exact
from store import cursors, decisions, findings
from store.db import Store, StoreError, transaction
from store.decisions import Change, Decision
from store.errors import UserError


def carry_out(db: Store, made: Sequence[Decision], changeset: Changeset) -> None:
    """Everything happens, or nothing does."""
    edited_files = changeset.touched()
    for edited in edited_files:
        if edited.before != edited.after():
            guards.require_writable(Path(edited.file))
    try:
        if edited_files:
            archive.save(made, {edited.file: (edited.before, edited.ledger) for edited in edited_files})
    except OSError as error:
        shutil.rmtree(archive.folder(made[0]), ignore_errors=True)  # copies of notes that did not change
        raise _refusal(archive.folder(made[0]), error) from error
    with transaction(db, durable=True):
        for decision in made:
            decisions.intend(db, decision)
    finish(db, made, writes_of(made))


def writes_of(made: Sequence[Decision]) -> list[tuple[Decision, Change]]:
    """Each file once, in the order of writing, with one of the decisions that change it."""
    writes = {change.file: (decision, change) for decision in made for change in decision.changes}
    return sorted(writes.values(), key=lambda write: write[1].number)


def finish(db: Store, made: Sequence[Decision], unwritten: Sequence[tuple[Decision, Change]]) -> None:
    """Write what is left to write and conclude; on a failure, put back what was written."""
    try:
        for decision, change in unwritten:
            _swap(change, *archive.versions(decision, change.file))
        with transaction(db, durable=True):
            for decision in made:
                _conclude(db, decision)
    except (UserError, StoreError):
        # If this fails as well, the decisions stay unfinished, and `reconcile` takes them up.
        for decision, change in reversed(writes_of(made)):
            before, after = archive.versions(decision, change.file)
            if _holds(change.file, after):
                _swap(change, after, before)
        abandon(db, made)
        raise


def abandon(db: Store, made: Sequence[Decision]) -> None:
    with transaction(db):
        for decision in made:
            decisions.conclude(db, decision.id, "abandoned")


def _holds(file: str, data: bytes | None) -> bool:
    with contextlib.suppress(UserError):
        return read_exact(file) == data
    return False


def _swap(change: Change, old: bytes | None, new: bytes | None) -> None:
    path = Path(change.file)

    def unchanged() -> None:
        if read_exact(change.file) != old:
            raise UserError(f"{path} changed just now; nothing was written.", hint="Try again.")

    if old == new:
        return
    try:
        if new is None:
            unchanged()
            path.unlink()
            sync_folder(path.parent)
        else:
            path.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(path, new, mode=change.mode, last_check=unchanged)
    except OSError as error:
        raise _refusal(path, error) from error


def _conclude(db: Store, decision: Decision) -> None:
    undone = decision.undoes and any(d.id == decision.undoes for d in decisions.in_force(db, "approve"))
    for proposal in decision.proposals:
        if not (proposal.alert and proposal.claim and proposal.claim.finding_id):
            continue
        if decision.kind == "approve":
            findings.supersede(db, proposal.claim.finding_id, proposal.alert.message, proposal.fix or None)
        elif undone:
            findings.restore(db, proposal.claim.finding_id)
    decisions.conclude(db, decision.id, "done")
    if decision.kind in ("approve", "undo") or decision.changes:
        lagging = cursors.load(db, decisions.UNAUDITED, dict[str, str]) or {}
        cursors.save(db, decisions.UNAUDITED, lagging | {decision.project_id: decision.id})


def _refusal(path: Path, error: OSError) -> UserError:
    full = error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
    return UserError(
        f"{path} could not be written: {error.strerror}. No note was changed.",
        hint="Free some disk space, then try again." if full else "Make its folder writable, then try again.",
    )
