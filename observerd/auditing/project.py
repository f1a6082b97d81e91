"""Brings the store up to date with one project's notes and commits. No model is called."""

import os
import time
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from observerd import __version__
from observerd.auditing.checks.rules import last_commits, rescore
from observerd.auditing.claim_sets import stages
from observerd.auditing.intake import take_in
from observerd.auditing.survey import Survey, survey
from observerd.base import identity, locks
from observerd.base.config import Config
from signals.claim_set import ClaimSet
from signals.git.blame import ask_blame
from signals.git.command import GitError
from signals.git.history import ask_log
from signals.notes.note import Note
from store import cursors, decisions, moves, problems, projects, turns
from store.db import Store
from store.ids import digest
from store.records import Problem, Project

BLAMED_AHEAD = 4


@dataclass(frozen=True)
class Focus:
    """The part of a project that the user asked about: some notes, or one checkout with the shared memory."""

    notes: Sequence[Path] = ()
    checkout: Path | None = None

    def takes(self, file: str | None, found: Survey) -> bool:
        if self.notes:
            return file is not None and Path(file) in self.notes
        if file in found.undiscovered:
            return False
        return self.checkout is None or found.checkout_of.get(file or "", self.checkout) == self.checkout


@dataclass(frozen=True)
class Audited:
    project: Project
    claim_sets: list[ClaimSet] = field(default_factory=list)  # limited to the focus
    survey: Survey = field(default_factory=Survey)
    changed: bool = False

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
    present = identity.current(db, project)
    if present is None:
        projects.mark_missing(db, project.id)
        problems.replace(db, f"audit:{project.id}", [])
        return Audited(project)
    project = present
    with locks.exclusive(f"audit-{project.id}"):
        projects.remember(db, project)
        known = cursors.load(db, f"named-notes:{project.id}", list[str]) or []
        named = [*map(Path, known), *(focus.notes if focus else ())]
        last = last_commits(db, project.id)
        found = survey(project, named, config.projects, last, patient=patient)

        def wanted(file: str | None) -> bool:
            return focus is None or focus.takes(file, found)

        if not last:
            _read_ahead(found, [file for file in found.notes if wanted(file)])
        _keep_named(db, project.id, known, found)
        changed = take_in(db, project.id, found)
        claim_sets: list[ClaimSet] = []
        try:
            staged = stages(db, project, found)
            changed |= rescore(db, project.id, staged, lambda claim: wanted(claim.file))
            claim_sets = [stage.claim_set for stage in staged]
            if found.heads:
                _follow_up(db, project, claim_sets, found, config)
        except GitError as error:
            found.problems.append(Problem(project.root, error.message, error.hint))
            found.failed += found.heads
        audited = Audited(project, claim_sets, found, changed)
        problems.replace(db, f"audit:{project.id}", audited.lasting_problems)
    limited = [
        replace(claim_set, claims=[c for c in claim_set.claims if wanted(c.file)]) for claim_set in claim_sets
    ]
    return replace(audited, claim_sets=limited)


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
    kept = sorted(f for f in found.undiscovered if f in found.notes or (f in known and not found.is_gone(f)))
    if kept != known:
        cursors.save(db, f"named-notes:{project_id}", kept)


def _follow_up(
    db: Store, project: Project, claim_sets: list[ClaimSet], found: Survey, config: Config
) -> None:
    """Run each of the other model-free checks if, and only if, one of its inputs changed."""
    key = f"follow-up:{project.id}"
    before = cursors.load(db, key, dict[str, str]) or {}
    texts = digest(__version__, *(file + note.digest for file, note in sorted(found.notes.items())))
    findings = digest(
        *(claim.id for claim_set in claim_sets for claim in claim_set.claims if claim.finding_id)
    )
    commits = digest(*(claim_set.repo.commit for claim_set in claim_sets if claim_set.repo))
    turn_count, decided = turns.count(db), decisions.reversal_stats(db)
    now = {
        "hygiene": digest(texts, time.strftime("%F"), repr(config.rules), *_left_behind(db, project)),
        "transcripts": digest(texts, findings, commits, str(turn_count)) if turn_count else "",
        "rewritten": digest(texts, commits, repr(decided)) if any(decided) else "",
    }
    due = {name for name, stamp in now.items() if stamp != before.get(name, "")}
    if "hygiene" in due:
        from observerd.auditing.checks import hygiene

        hygiene.refresh(db, project, claim_sets, list(found.notes.values()), config)
    if "transcripts" in due:
        from observerd.auditing.checks import transcripts

        transcripts.refresh(db, claim_sets, propose=config.observer.propose_additions)
    if "rewritten" in due:
        from observerd.auditing.checks import written_back

        written_back.refresh(db, claim_sets)
    if due:
        cursors.save(db, key, now)


def _left_behind(db: Store, project: Project) -> list[str]:
    if not moves.trail(db, project.id).moves:
        return []
    from observerd.auditing.checks import stranded

    return [alert.id + alert.message for alert in stranded.alerts_for(db, project)]
