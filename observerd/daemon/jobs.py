"""The daemon's units of work. Each can be cut short by a kill and done again."""

import os
import time
from collections.abc import Callable
from pathlib import Path

from msgspec.structs import replace

from observerd.auditing.checks.rules import disk_facts
from observerd.auditing.open_alerts import open_alerts
from observerd.auditing.project import Audited, audit_project
from observerd.base import identity
from observerd.base.config import Config
from observerd.daemon.messages import Flags, Kind, Order, Outcome
from observerd.daemon.watched_paths import WatchedPaths
from signals.git import locate
from signals.notes.discover import usual_folders
from signals.notes.memory import memory_dir
from store import cursors, model_failures, moves, problems, projects, transcripts, turns
from store.db import Store, integrity
from store.records import Problem, Project

LEAST_WAIT = 30.0
MAX_DISK_FACTS = 100  # each is looked at in every rescan
SMALL_BATCH_WAIT = 1_200.0


def perform(db: Store, order: Order) -> Outcome:
    return _JOBS[order.job.kind](db, order)


def _discover(db: Store, order: Order) -> Outcome:
    from observerd.review.recovery import reconcile

    met = reconcile(db)
    for root in order.flags.roots:
        if order.config.projects.covers(root):
            projects.remember(db, identity.project_of(db, Path(root)))
        else:
            hint = "See projects.include and projects.exclude in `observerd config`."
            met.append(Problem(root, f"{root} is not watched: your settings leave it out.", hint))
    known = projects.placed(db)
    covered = tuple(project.id for project in known if order.config.projects.covers(project.root))
    barred = [project.id for project in known if not order.flags.consents(project.root, order.config)]
    model_failures.forget(db, barred)
    return Outcome(project_ids=covered, problems=tuple(met))


def _verify(db: Store, order: Order) -> Outcome:
    cursors.save(db, "integrity", (integrity(db), time.time()))
    return Outcome()


def _ingest(db: Store, order: Order) -> Outcome:
    from observerd.observer.ingest import ingest

    paths = transcripts.due(db) if order.job.kind == "settle" else order.job.paths or None
    done = ingest(db, order.config, paths)
    due = transcripts.next_due(db)
    return Outcome(
        project_ids=tuple(done.project_ids),
        turns=done.turns,
        rewound=done.rewound,
        again_in=None if due is None else max(due - time.time(), LEAST_WAIT),
        problems=tuple(done.problems),
    )


def _audit(db: Store, order: Order) -> Outcome:
    project = _project(db, order)
    if project is None:
        return Outcome()
    before = _stale(db, project, order.config)
    audited = audit_project(db, project, order.config, patient=True)
    if audited.project not in projects.placed(db):  # another project stands at its path
        return Outcome()
    return Outcome(
        watched_paths=_watched_paths(db, audited),
        changed=audited.changed,
        new_stale=len(_stale(db, project, order.config) - before),
        problems=tuple(audited.lasting_problems),
    )


def _consult(db: Store, order: Order) -> Outcome:
    project = _project(db, order)
    in_place = project is not None and project in projects.placed(db)
    if not (project and in_place and _flags_now(db, order).consents(project.root, order.config)):
        problems.replace(db, f"model:{order.job.project_id}", [])
        model_failures.forget(db, [order.job.project_id])
        return Outcome()
    from observerd.daemon.consulting import ModelTurn

    before = _stale(db, project, order.config)
    turn = ModelTurn(db, project, order)
    turn.run()
    problems.replace(db, f"model:{project.id}", turn.problems)
    waiting = turns.backlog(db, [project.id], headless=order.config.observer.read_headless).pending
    return Outcome(
        calls=turn.calls,
        blocked=turn.blocked,
        new_stale=len(_stale(db, project, order.config) - before),
        again_in=SMALL_BATCH_WAIT if waiting else None,
        problems=tuple(turn.problems),
    )


def _project(db: Store, order: Order) -> Project | None:
    project = projects.get(db, order.job.project_id)
    if project is None:
        return None
    project = identity.current(db, project) or project
    return project if order.config.projects.covers(project.root) else None


def _flags_now(db: Store, order: Order) -> Flags:
    """--yes was given for the repositories that stood at those paths, and not for a later one."""
    trails = moves.trails(db).values()
    left = {root for trail in trails for root, at in trail.left.items() if at > order.flags.began}
    return replace(order.flags, allowed=tuple(root for root in order.flags.allowed if root not in left))


def _stale(db: Store, project: Project, config: Config) -> set[str]:
    return {alert.id for alert in open_alerts(db, project.id, config) if alert.level == "stale"}


def _watched_paths(db: Store, audited: Audited) -> WatchedPaths:
    project, found = audited.project, audited.survey
    if not os.path.isdir(project.root):
        return WatchedPaths(project.root, None)
    checkouts = locate.checkouts(project)
    notes = {*found.notes, *found.unreadable}
    own = (os.path.dirname(file) for file in sorted(notes, key=len) if file in found.checkout_of)
    beside = (str(note.path.parent) for note in found.notes.values() if note.scope == "shared")
    usual = (str(folder) for checkout in checkouts for folder in usual_folders(checkout))
    folders = dict.fromkeys([*map(str, checkouts), *beside, *usual, *own])
    memory = memory_dir(Path(project.root))
    relied_on = sorted(disk_facts(db, project.id))[:MAX_DISK_FACTS]
    return WatchedPaths(
        project.root,
        project.common_dir,
        tuple(folders),
        str(memory) if memory else None,
        frozenset({*notes, *relied_on}),
    )


_JOBS: dict[Kind, Callable[[Store, Order], Outcome]] = {
    "discover": _discover,
    "verify": _verify,
    "ingest": _ingest,
    "settle": _ingest,  # the turns that no record ends, once they have been quiet for long enough
    "audit": _audit,
    "consult": _consult,
}
