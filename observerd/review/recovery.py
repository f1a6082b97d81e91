"""Makes the store and the notes agree again after a kill."""

from itertools import groupby
from typing import TYPE_CHECKING

from observerd.base import locks
from observerd.base.config import Config
from observerd.base.failures import explain
from store import cursors, decisions, projects
from store.db import Store, StoreError, transaction
from store.decisions import Change, Decision
from store.errors import UserError
from store.records import Problem

if TYPE_CHECKING:
    from signals.claim_set import ClaimSet

LOCK = "review"  # held by whoever writes a note


def reconcile(db: Store) -> list[Problem]:
    """Finish each interrupted decision that had written a note, and abandon those that had not."""
    if not decisions.unfinished(db):
        return []
    problems = []
    with locks.exclusive(LOCK):  # a decision that is merely under way has concluded by now
        for first_id, together in groupby(decisions.unfinished(db), lambda decision: decision.archive_id):
            try:
                _settle(db, list(together))
            except UserError as error:
                message = f"Decision {first_id} was interrupted and is not finished: {error.message}"
                problems.append(Problem(first_id, message, error.hint))
    return problems


def _settle(db: Store, made: list[Decision]) -> None:
    from observerd.review import journal

    changing = [(one, change) for one, change in journal.writes_of(made) if change.before != change.after]
    unwritten = [write for write in changing if not _was_written(*write)]
    if len(unwritten) == len(changing):
        journal.abandon(db, made)
    else:
        journal.finish(db, made, unwritten)


def _was_written(decision: Decision, change: Change) -> bool:
    """If the note has been edited since, go by which version it is nearer to."""
    from observerd.review.edits import archive
    from observerd.review.edits.changeset import read_exact

    before, after = archive.versions(decision, change.file)
    now = read_exact(change.file)
    if now in (before, after):
        return now == after
    lines = [set((data or b"").splitlines()) for data in (now, before, after)]
    return len(lines[0] ^ lines[2]) < len(lines[0] ^ lines[1])


def catch_up(db: Store, config: Config) -> list[Problem]:
    """Reconcile, then audit the projects that decisions have changed."""
    problems = reconcile(db)
    for project_id, decision_id in (cursors.load(db, decisions.UNAUDITED, dict[str, str]) or {}).items():
        try:
            audit_again(db, config, project_id)
            with transaction(db):
                lagging = cursors.load(db, decisions.UNAUDITED, dict[str, str]) or {}
                cursors.save(db, decisions.UNAUDITED, dict(lagging.items() - {(project_id, decision_id)}))
        except (UserError, StoreError, OSError) as error:
            # The decision stands, and must not be reported as failed. The next call tries again.
            failure = explain(error)
            message = f"The queue does not show the last decision yet: {failure.message}"
            problems.append(Problem(decision_id, message, failure.hint))
    return problems


def audit_again(db: Store, config: Config, project_id: str) -> list["ClaimSet"]:
    from observerd.auditing.project import audit_project

    project = projects.get(db, project_id)
    return audit_project(db, project, config).claim_sets if project else []
