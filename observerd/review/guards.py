"""When a checkout is in no state for an approval or an undo."""

import os
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from observerd.auditing.checks.rules import last_commits
from observerd.base import identity
from observerd.review.edits import archive
from observerd.review.edits.changeset import read_exact
from signals.git import branches, locate
from signals.git.versions import FileHistory
from signals.notes.memory import memory_dir
from store import projects
from store.db import Store
from store.decisions import Decision
from store.errors import UserError
from store.records import Project


def require_calm(db: Store, project_id: str, files: Iterable[str | None]) -> None:
    """Halfway through a rebase or its like, the code is one that no branch has, and true text looks false.

    A note in a checkout is judged by that checkout. Shared memory and findings (None) are judged by them all.
    """
    project = projects.get(db, project_id)
    checkouts = locate.checkouts(project) if project else []
    for file in files:
        own = locate.checkout_of(Path(file).parent) if file else None
        for checkout in [own] if own and own in checkouts else checkouts:
            _require_no_operation(checkout)


def _require_no_operation(checkout: Path) -> None:
    if operation := branches.operation_in(checkout):
        raise UserError(
            f"`git {operation}` is under way in {checkout}; nothing was written.",
            hint="Finish or abort it, then try again.",
        )


def require_writable(path: Path) -> None:
    """A rename would get past a read-only file, and root past anything; the user meant neither."""
    for place in (path, path.parent):
        if place.exists() and not (place.stat().st_mode & 0o222 and os.access(place, os.W_OK)):
            raise UserError(
                f"{place} is read-only; nothing was written.", hint="Make it writable, then try again."
            )


def require_present(db: Store, decision: Decision) -> None:
    stored = projects.get(db, decision.project_id)
    if stored and decision.changes and identity.current(db, stored) is None:
        raise UserError(
            f"The project is no longer at {stored.root}; nothing was written, and the decision stands.",
            hint="If it has moved, run `observerd audit` at its new place, then undo again.",
        )


def require_undoable(db: Store, decision: Decision) -> None:
    """The notes must be where the approval was made, or the undo would be used up on something else."""
    project = projects.get(db, decision.project_id)
    assert project is not None
    ever = [project.root, *last_commits(db, project.id)]
    for change in decision.changes:
        holders = [Path(top) for top in ever if Path(change.file).is_relative_to(top)]
        if holders:
            _require_checkout(project, max(holders), decision, change.file)
        elif not os.path.isdir(os.path.dirname(change.file)) and not _is_memory(project, change.file):
            raise _gone(os.path.dirname(change.file), decision)


def _is_memory(project: Project, file: str) -> bool:
    memory = memory_dir(Path(project.root))
    return memory is not None and Path(file).is_relative_to(os.path.realpath(memory))


def _gone(folder: Path | str, decision: Decision) -> UserError:
    return UserError(
        f"{folder} has been moved or removed; nothing was written, and the decision stands.",
        hint=f"Put it back and undo again, or copy the old text from {archive.folder(decision)}.",
    )


def _require_checkout(project: Project, checkout: Path, decision: Decision, file: str) -> None:
    if checkout not in locate.checkouts(project):
        raise _gone(checkout, decision)
    _require_no_operation(checkout)
    if project.common_dir and (ref := _held_elsewhere(checkout, decision, file)):
        step = "Apply the stash" if ref == "stash" else f"Check out {ref}"
        raise UserError(
            f"The approved change to {file} is in {ref}, and not in what is checked out; "
            "nothing was written, and the decision stands.",
            hint=f"{step}, then undo again.",
        )


def _held_elsewhere(checkout: Path, decision: Decision, file: str) -> str | None:
    """The branch or stash that has the approved change, if the checkout itself has not."""
    before, after = map(_lines, _own_versions(decision, file))
    removed, added = before - after, after - before

    def shows_change(data: bytes | None) -> bool:
        lines = _lines(data)
        if removed:
            return all(lines[line] < before[line] for line in removed)
        return all(lines[line] > before[line] for line in added)

    history = FileHistory(checkout, file)
    elsewhere = (ref for ref, old, new in history.elsewhere() if shows_change(new) and not shows_change(old))
    ref = next(elsewhere, None)
    if ref is None or not shows_change(read_exact(file)):
        return ref
    # A branch that never had the text lacks it too. Here it must have gone, by a commit or since the last.
    return None if any(not shows_change(version) for version in history.here()) else ref


def _own_versions(decision: Decision, file: str) -> tuple[bytes | None, bytes | None]:
    """The file without the decision and with it, though others were written at the same time."""
    before, after = archive.versions(decision, file)
    if decision.written_with is None or before is None or after is None:
        return before, after
    ledger = archive.ledger(decision, file)
    for edit in [edit for edit in reversed(ledger.edits) if edit.decision_id == decision.id]:
        ledger.take_back(edit)
    return ledger.to_bytes(), after


def _lines(data: bytes | None) -> Counter[bytes]:
    return Counter(filter(None, map(bytes.strip, (data or b"").splitlines())))
