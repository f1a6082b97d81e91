"""How observerd is doing: the facts behind `observerd status`."""

from collections import Counter
from typing import Literal

from msgspec import Struct

from observerd.base import config, home
from observerd.base.config import Config
from observerd.daemon.heartbeat import STALLED_AFTER, Beat, last_beat
from observerd.observer import backlog
from observerd.review.queue import proposals
from store import cursors, decisions, findings, model_failures, problems, projects, spend, turns
from store.db import Store
from store.errors import UserError
from store.model_failures import Failures
from store.records import Problem
from store.spend import Spend


class Daemon(Struct):
    running: bool
    pid: int | None
    state: Literal["running", "stalled", "stopped"]
    heartbeat_age: float | None = None
    jobs: tuple[str, ...] = ()


class ProjectStatus(Struct):
    root: str
    queue: int
    allowed: bool  # a model may see it
    missing: bool
    spend: Spend  # all time


class Money(Struct):
    backend: str
    today: Spend
    daily_calls: int
    daily_usd: float


class Decisions(Struct):
    made: int
    reversed: int
    reversed_share: float


class Status(Struct):
    daemon: Daemon
    turns: int
    findings: int
    queue: int
    pending_turns: int  # that a model would read
    unread: backlog.Unread  # every turn that none has read
    unknown_records: dict[str, int]
    projects: list[ProjectStatus]
    spend: Money
    model_failures: Failures | None
    decisions: Decisions
    store: str
    integrity: str | None  # as of the daemon's last start
    errors: list[Problem]


def gather(db: Store) -> Status:
    beat = last_beat()
    errors = [*(beat.problems if beat else ()), *problems.current(db)]
    try:
        settings = config.load()
    except UserError as error:
        settings = Config()
        errors = [Problem("config", error.message, error.hint), *(e for e in errors if e.source != "config")]
    queue = Counter(proposal.project_id for proposal in proposals(db, settings))
    spent = spend.by_project(db)
    made, undone = decisions.reversal_stats(db)
    checked = cursors.load(db, "integrity", tuple[str, float])
    if checked and checked[0] != "ok":
        hint = "Stop the daemon, then restore the store from a backup or move it aside."
        errors.append(Problem("store", f"The store {home.store_file()} is damaged: {checked[0]}.", hint))
    failures = model_failures.current(db) if beat or settings.model.backend != "none" else None
    model, placed = settings.model, projects.placed(db)
    return Status(
        daemon=_daemon(beat),
        turns=turns.count(db),
        findings=findings.count(db),
        queue=queue.total(),
        pending_turns=turns.pending(db, headless=settings.observer.read_headless),
        unread=backlog.unread(db, settings),
        unknown_records=turns.unknown_records(db),
        projects=[
            ProjectStatus(
                one.root,
                queue[one.id],
                settings.projects.allows(one.root),
                missing,
                spent.get(one.id, Spend()),
            )
            for missing in (False, True)
            for one in projects.known(db, missing=missing)
            if one in placed
        ],
        spend=Money(model.backend, spend.today(db), model.daily_calls, model.daily_usd),
        model_failures=failures,
        decisions=Decisions(made, undone, undone / max(made, 1)),
        store=str(home.store_file()),
        integrity=checked[0] if checked else None,
        errors=errors,
    )


def _daemon(beat: Beat | None) -> Daemon:
    if beat is None:
        return Daemon(False, None, "stopped")
    stalled = beat.age > STALLED_AFTER
    return Daemon(True, beat.pid, "stalled" if stalled else "running", round(beat.age, 1), beat.jobs)
