"""Carries out a decision so that a kill at any point can be made good.

The order is: archive, intent, notes, outcome. Callers hold `recovery.LOCK`.
"""

import contextlib
import errno
import os
import shutil
from collections.abc import Sequence
from pathlib import Path

from observerd.base.files import sync_folder, write_atomically
from observerd.review.edits import archive
from observerd.review.edits.changeset import Changeset, read_exact
from store import cursors, decisions, findings
from store.db import Store, StoreError, transaction
from store.decisions import Change, Decision
from store.errors import UserError


def carry_out(db: Store, decision: Decision, changeset: Changeset) -> None:
    """Everything happens, or nothing does."""
    edited_files = changeset.touched()
    for edited in edited_files:
        if edited.before != edited.after():
            _require_writable(Path(edited.file))
    try:
        if edited_files:
            archive.save(decision, {edited.file: (edited.before, edited.ledger) for edited in edited_files})
    except OSError as error:
        shutil.rmtree(archive.folder(decision.id), ignore_errors=True)  # copies of notes that did not change
        raise _refusal(archive.folder(decision.id), error) from error
    decisions.intend(db, decision)
    finish(db, decision, decision.changes)


def finish(db: Store, decision: Decision, unwritten: Sequence[Change]) -> None:
    """Write what is left to write and conclude; on a failure, put back what was written."""
    try:
        for change in unwritten:
            _swap(change, *archive.versions(decision, change.file))
        _conclude(db, decision)
    except (UserError, StoreError):
        # If this fails as well, the decision stays unfinished, and `reconcile` takes it up.
        for change in reversed(decision.changes):
            before, after = archive.versions(decision, change.file)
            if _holds(change.file, after):
                _swap(change, after, before)
        decisions.conclude(db, decision.id, "abandoned")
        raise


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
    with transaction(db, durable=True):
        for proposal in decision.proposals:
            if not (proposal.alert and proposal.claim and proposal.claim.finding_id):
                continue
            if decision.kind == "approve":
                findings.supersede(
                    db, proposal.claim.finding_id, proposal.alert.message, proposal.fix or None
                )
            elif undone:
                findings.restore(db, proposal.claim.finding_id)
        decisions.conclude(db, decision.id, "done")
        if decision.kind == "approve" or undone:
            lagging = cursors.load(db, decisions.UNAUDITED, dict[str, str]) or {}
            cursors.save(db, decisions.UNAUDITED, lagging | {decision.project_id: decision.id})


def _require_writable(path: Path) -> None:
    """A rename would get past a read-only file, and root past anything; the user meant neither."""
    for place in (path, path.parent):
        if place.exists() and not (place.stat().st_mode & 0o222 and os.access(place, os.W_OK)):
            raise UserError(
                f"{place} is read-only; nothing was written.", hint="Make it writable, then try again."
            )


def _refusal(path: Path, error: OSError) -> UserError:
    full = error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
    return UserError(
        f"{path} could not be written: {error.strerror}. No note was changed.",
        hint="Free some disk space, then try again." if full else "Make its folder writable, then try again.",
    )
