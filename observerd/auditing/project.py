"""Brings the store up to date with one project's notes and commits. No model is called."""

import os
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from msgspec import Struct, field

from observerd.auditing.checks.check import Audit, Wanted
from observerd.auditing.checks.registry import run_checks
from observerd.auditing.checks.rules import last_commits
from observerd.auditing.claim_sets import claim_sets_of
from observerd.auditing.intake import take_in
from observerd.auditing.survey import Survey, survey
from observerd.base import identity, locks, team
from observerd.base.config import Config
from signals.claim_set import ClaimSet
from signals.git.blame import ask_blame
from signals.git.command import GitError
from signals.git.history import ask_log
from signals.notes.note import Note
from store import assessments, cursors, problems, projects
from store.db import Store
from store.records import Claim, Problem, Project

BLAMED_AHEAD = 4


class Focus(Struct, frozen=True):
    """The part of a project that the user asked about: some notes, or one checkout with the shared memory."""

    notes: Sequence[Path] = ()
    checkout: Path | None = None
    personal: bool = False  # the notes are the user's own, and are known to have no repository

    def takes(self, file: str | None, found: Survey) -> bool:
        if self.notes:
            return file is not None and Path(file) in self.notes
        if file in found.undiscovered:
            return False
        return self.checkout is None or found.checkout_of.get(file or "", self.checkout) == self.checkout


class Audited(Struct, frozen=True):
    project: Project
    claim_sets: list[ClaimSet] = []  # limited to the focus
    survey: Survey = field(default_factory=Survey)
    changed: bool = False
    named: tuple[str, ...] = ()  # the notes of the focus

    @property
    def claims(self) -> dict[str, Claim]:
        return {claim.id: claim for claim_set in self.claim_sets for claim in claim_set.claims}

    @property
    def notes(self) -> list[Note]:
        return list(self.survey.notes.values())

    @property
    def problems(self) -> list[Problem]:
        return self.survey.problems

    @property
    def lasting_problems(self) -> list[Problem]:
        """For `status` and the log. That a folder without notes is no repository troubles nobody."""
        found = self.survey
        if self.project.common_dir is None and all(note.scope == "global" for note in found.notes.values()):
            return []
        return [problem for problem in found.problems if problem.source not in found.undiscovered]


def audit_project(
    db: Store, project: Project, config: Config, *, focus: Focus | None = None, patient: bool = False
) -> Audited:
    """A `patient` audit leaves a checkout alone during a rebase, a bisect or a visit to an old commit."""
    asked = tuple(map(str, focus.notes)) if focus else ()
    present = identity.current(db, project)
    if present is None:
        projects.mark_missing(db, project.id)
        problems.replace(db, f"audit:{project.id}", [])
        return Audited(project, named=asked)
    project, config = present, team.with_levels(config, present.root)
    with locks.exclusive(f"audit-{project.id}"):
        projects.remember(db, project)
        known = cursors.load(db, f"named-notes:{project.id}", list[str]) or []
        named = [*map(Path, known), *(focus.notes if focus else ())]
        last = last_commits(db, project.id)
        found = survey(project, named, config.projects, last, patient=patient)

        @cache
        def wanted(file: str | None) -> bool:
            return focus is None or focus.takes(file, found)

        if not last:
            _read_ahead(found, [file for file in found.notes if wanted(file)])
        _keep_named(db, project.id, known, found)
        revision = assessments.revision(db, project.id)
        notes_changed = take_in(db, project.id, found)
        claim_sets = _checked(db, config, project, found, wanted)
        changed = notes_changed or assessments.revision(db, project.id) != revision
        audited = Audited(project, [_limited(each, wanted) for each in claim_sets], found, changed, asked)
        problems.replace(db, f"audit:{project.id}", audited.lasting_problems)
    return audited


def _checked(db: Store, config: Config, project: Project, found: Survey, wanted: Wanted) -> list[ClaimSet]:
    """The project's claims, once the checks have run on them. Empty if git fails."""
    try:
        claim_sets = claim_sets_of(db, project, found)
        if claim_sets:
            run_checks(Audit(db, config, project, found, claim_sets, wanted))
    except GitError as error:
        found.problems.append(Problem(project.root, error.message, error.hint))
        found.failed += found.heads
        return []
    return claim_sets


def _limited(claim_set: ClaimSet, wanted: Wanted) -> ClaimSet:
    return replace(claim_set, claims=[claim for claim in claim_set.claims if wanted(claim.file)])


def _read_ahead(found: Survey, files: list[str]) -> None:
    """In a first audit nothing is cached, so git works while the notes are split and the rules are loaded."""
    for checkout, repo in found.heads.items():
        own = [file for file in files if found.checkout_of.get(file) == checkout]
        if repo and own:
            repo.read_ahead()
            ask_log(repo)
            for file in own[:BLAMED_AHEAD]:
                ask_blame(repo, os.path.relpath(file, checkout))


def _keep_named(db: Store, project_id: str, known: list[str], found: Survey) -> None:
    """A note that the user once named stays in the project, so that its proposals stay in the queue."""
    named = found.undiscovered | found.promoted
    kept = sorted(f for f in named if f in found.notes or (f in known and not found.is_gone(f)))
    if kept != known:
        cursors.save(db, f"named-notes:{project_id}", kept)
