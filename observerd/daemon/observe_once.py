"""One whole pass of the observer, as `observerd observe` makes it."""

import os
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from observerd.base.config import Config
from observerd.observer.ingest import Ingested, ingest
from observerd.observer.places import is_excluded
from store import failed_attempts, findings, projects, turns
from store.db import Store
from store.errors import UserError
from store.records import Problem, Project

if TYPE_CHECKING:
    from adjudicator.model import Model
    from observerd.observer.extract import Extracted


@dataclass
class Observed:
    ingested: Ingested
    model: "Model | None"
    backfill: bool
    extracted: "Extracted | None" = None
    unread: turns.Backlog = field(default_factory=turns.Backlog)
    not_allowed: list[str] = field(default_factory=list)  # roots whose turns the model may not see
    turns: int = 0  # in the store
    findings: int = 0
    unknown: dict[str, int] = field(default_factory=dict)
    problems: list[Problem] = field(default_factory=list)


def observe(
    db: Store, config: Config, model: "Model | None", only: Project | None, *, backfill: bool
) -> Observed:
    ingested = ingest(db, config, only=only)
    observed = Observed(ingested, model, backfill, problems=list(ingested.problems))
    known = [project for project_id in turns.projects(db) if (project := projects.get(db, project_id))]
    named = [project for project in known if only is None or project.id == only.id]
    if only and not named and not os.path.isdir(only.root):
        raise UserError(f"{only.root} is not a folder, and no transcript names it.", hint="Check the path.")
    chosen = [project for project in named if not is_excluded(project.root, config.projects)]
    ids = [project.id for project in chosen]
    headless = config.observer.read_headless
    if model:
        from observerd.base.consent import may_see
        from observerd.observer.extract import read_turns

        for project in chosen:
            left = turns.backlog(db, [project.id], headless=headless)
            if not (left.pending or (backfill and (left.history or left.parked))):
                continue
            if may_see(model, config, project.root):
                observed.problems += _audit(db, project, config)  # the model is shown what the notes say now
            else:
                observed.not_allowed.append(project.root)
        observed.extracted = read_turns(db, config, model, ids, backfill=backfill)
        observed.problems += observed.extracted.problems
    touched = ingested.project_ids | (observed.extracted.project_ids if observed.extracted else set())
    for project in chosen:
        if project.id not in touched:
            continue
        if findings.latest(db, project.id, limit=1) or failed_attempts.latest(db, project.id, 1):
            observed.problems += _audit(db, project, config)  # puts what the turns showed in the review queue
    observed.unread = turns.backlog(db, ids, headless=headless)
    observed.turns, observed.findings = turns.count(db), findings.count(db)
    observed.unknown = turns.unknown_records(db)
    return observed


def _audit(db: Store, project: Project, config: Config) -> list[Problem]:
    if not os.path.isdir(project.root) or not config.projects.covers(project.root):
        return []
    from observerd.auditing.project import audit_project

    audited = audit_project(db, project, config, patient=True)
    return audited.problems if audited.notes else []
