"""`observerd fix`: every edit that is ready, as one decision for each project."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from observerd.auditing.project import Focus, audit_project
from observerd.auditing.targets import targets
from observerd.base.config import Config
from observerd.review import partners, planning, queue
from observerd.review.edits.changeset import Changeset
from store.db import Store
from store.decisions import Proposal
from store.errors import UserError
from store.records import Problem, Project


@dataclass(frozen=True)
class Plan:
    ready: list[Proposal]
    changeset: Changeset | None  # None if nothing is ready
    left: list[Proposal]  # false claims without an edit, or whose edit was refused
    refusals: dict[str, UserError]  # by proposal id
    problems: Sequence[Problem]


def plans(db: Store, config: Config, path: Path | None) -> list[Plan]:
    """`path` means what it does to `audit`. Nothing is written to a note."""
    return [_plan(db, config, project, focus) for project, focus in targets(db, config, path, (), None)]


def _plan(db: Store, config: Config, project: Project, focus: Focus) -> Plan:
    if not config.projects.covers(project.root):
        raise UserError(
            f"Your settings leave {project.root} out; nothing was written.",
            hint="Change `projects.include` or `projects.exclude` with `observerd config`.",
        )
    audited, asleep = audit_project(db, project, config, focus=focus), queue.snoozed(db)
    covered = [
        one
        for one in queue.proposals(db, config, project.id, everything=True)
        if one.alert and one.alert.level != "suspect" and (one.id, one.evidence_hash) not in asleep
        if one.file and focus.takes(one.file, audited.survey) and (focus.checkout or not one.alert.twin_of)
    ]
    ready = [one for one in covered if one.action in ("correct", "supersede")]
    ready = [one for group in partners.decisions(db, config, ready) for one in group]
    changeset, refusals = planning.plan_what_fits(db, config, ready) if ready else (None, {})
    changed = (
        {(one.claim.file, one.claim.start): one.became for one in changeset.rewrites} if changeset else {}
    )

    def is_left(one: Proposal) -> bool:
        became = changed.get((one.file, one.claim.start)) if one.claim else None
        is_settled = became is not None and one.alert is not None and one.alert.subject not in became
        return (one.action == "rewrite" or one.id in refusals) and not is_settled

    left = list(filter(is_left, covered))
    ready = [one for one in ready if one.id not in refusals]
    refusals = {one.id: refusals[one.id] for one in left if one.id in refusals}
    return Plan(ready, changeset if ready else None, left, refusals, audited.lasting_problems)
