"""`audit --staged` and `--worktree`: what an uncommitted change breaks or writes wrongly.

The change is judged as one more commit. Nothing is stored or queued. What earlier audits stored says which
claims the change can affect, and only those are assessed.
"""

import os
from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from observerd.auditing import ignores
from observerd.auditing.change_notes import NotesAt, notes_at
from observerd.auditing.change_reach import reached
from observerd.auditing.checks import rules
from observerd.auditing.open_alerts import apply_settings, gravest_first
from observerd.auditing.report import Report, Revision
from observerd.auditing.team_notes import team_notes
from observerd.base import identity, team
from observerd.base.config import Config
from signals.claim_set import ClaimSet
from signals.gaps import GAPS, PARTIAL, SHALLOW
from signals.git.locate import checkout_of, current_checkout
from signals.git.pending import Pending, pending_commit
from signals.git.snapshot import Snapshot
from signals.notes.discover import own_kind, user_notes
from signals.notes.locations import Kind
from signals.notes.note import NoteSource
from signals.notes.personal import holds_home
from signals.symbols.files import role
from store import cursors
from store.cache import ReadOnlyCache
from store.db import Store
from store.records import Alert, Assessment, Claim, Project


def audit_change(
    db: Store, config: Config, checkout: Path, *, staged: bool, only: Sequence[Path] = ()
) -> Report:
    report = Report(roots=[str(checkout)], change="staged" if staged else "uncommitted")
    if holds_home(checkout):  # its notes are about other projects
        return report
    with pending_commit(checkout, staged=staged, index=_hook_index(checkout)) as pending:
        if pending:
            project = identity.project_of(db, checkout)
            _check(db, team.with_levels(config, str(checkout)), project, pending, only, report)
    return report


def _hook_index(checkout: Path) -> Path | None:
    """`git commit -a` and `git commit FILE` hand their hooks an index of their own."""
    index = os.environ.get("GIT_INDEX_FILE")
    return Path(index).absolute() if index and checkout == current_checkout() else None


def _check(
    db: Store, config: Config, project: Project, pending: Pending, only: Sequence[Path], report: Report
) -> None:
    repo = pending.repo
    repo.read_ahead()
    named: dict[Path, Kind] = dict.fromkeys(only, "instructions")
    files = named or _note_files(db, config, project, pending, report)
    names = {file: os.path.relpath(file, repo.root) for file in files}
    untracked = {file for file, name in names.items() if name not in repo.files and name not in pending.paths}
    now = notes_at(db, project.id, repo, files, untracked)
    claim_set = _claim_set(db, project, repo, now)
    results = rules.assess_claims(claim_set, reached(db, project.id, pending, now.claims))
    report.claims = {claim.id: claim for claim in now.claims}
    alerts = _alerts(config, claim_set, results, now)
    for parent in pending.parents:
        if unsure := [alert for alert in alerts if alert.broke_in != repo.commit]:
            before = notes_at(db, project.id, parent, _former_notes(pending) | files, untracked)
            old = _old_faults(config, _claim_set(db, project, parent, before), before, unsure)
            alerts = [alert for alert in alerts if alert not in unsure or _fault(alert) not in old]

    report.alerts = gravest_first(_named(alert, repo) for alert in alerts)
    report.notes = list(now.survey.notes)
    report.kinds = {file: note.kind for file, note in now.survey.notes.items()}
    report.checked = {claim_id for claim_id, result in results.items() if result.checked}
    report.revisions = [Revision(str(repo.root), parent.ref, parent.commit) for parent in pending.parents[:1]]
    report.give_up(*now.survey.problems)
    _report_gaps(str(repo.root), results, report)


def _report_gaps(root: str, results: dict[str, Assessment], report: Report) -> None:
    for gap in GAPS:
        hidden = sum(gap.key in result.watches for result in results.values())
        if not hidden:
            continue
        if gap in (SHALLOW, PARTIAL):  # such a clone lacks only the past, and must still take commits
            report.problems.append(gap.problem(root, hidden))
        else:
            report.give_up(gap.problem(root, hidden))


def _note_files(
    db: Store, config: Config, project: Project, pending: Pending, report: Report
) -> dict[Path, Kind]:
    root = pending.repo.root
    # The disk may lack a note that is staged.
    changed = [NoteSource(file, "checkout", kind) for file, kind in _changed_notes(pending).items()]
    listed = team_notes(root, also=changed)
    report.give_up(*listed.problems)
    named = map(Path, cursors.load(db, f"named-notes:{project.id}", list[str]) or ())
    files = {source.path: source.kind for source in listed.sources}
    files |= {file: "instructions" for file in named if checkout_of(file.parent) == root}
    if not config.projects.excludes(project.root):
        files = {file: kind for file, kind in files.items() if not config.projects.excludes(str(file))}
    mine = user_notes()
    return {file: kind for file, kind in files.items() if file not in mine}


def _changed_notes(pending: Pending) -> dict[Path, Kind]:
    return {pending.repo.root / name: kind for name in pending.paths if (kind := own_kind(name))}


def _former_notes(pending: Pending) -> dict[Path, Kind]:
    """A deleted document may have been an imported or linked note, which now has another name."""
    deleted = (name for name in pending.paths if name not in pending.repo.files)
    documents: dict[Path, Kind] = {
        pending.repo.root / name: "instructions" for name in deleted if role(name) == "prose"
    }
    return documents | _changed_notes(pending)


def _claim_set(db: Store, project: Project, repo: Snapshot, notes: NotesAt) -> ClaimSet:
    return ClaimSet(
        name=str(repo.root),
        project=project,
        repo=repo,
        claims=notes.claims,
        notes=notes.survey.notes,
        cache=ReadOnlyCache(db),  # the commit will be gone
    )


def _alerts(
    config: Config, claim_set: ClaimSet, results: dict[str, Assessment], notes: NotesAt
) -> list[Alert]:
    raised = apply_settings(rules.alerts_of(claim_set, results), config)
    return [
        alert
        for alert in raised
        if not ignores.covers(notes.ignored, alert.file, alert.line_start, alert.rule, alert.subject)
    ]


def _old_faults(
    config: Config, claim_set: ClaimSet, notes: NotesAt, alerts: Sequence[Alert]
) -> set[tuple[str, str, str]]:
    """Which of these faults were there before the change, also in a claim that it has reworded or moved."""
    ids, subjects = {alert.claim_id for alert in alerts}, {alert.subject for alert in alerts}
    old_ids = {claim.id for claim in claim_set.claims}
    edited = {alert.file for alert in alerts if alert.claim_id not in old_ids}

    def may_have_one(claim: Claim) -> bool:
        return claim.id in ids or claim.file in edited or any(subject in claim.text for subject in subjects)

    results = rules.assess_claims(claim_set, list(filter(may_have_one, claim_set.claims)))
    return set(map(_fault, _alerts(config, claim_set, results, notes)))


def _fault(alert: Alert) -> tuple[str, str, str]:
    return alert.rule, alert.subject, alert.broke_in or ""


def _named(alert: Alert, repo: Snapshot) -> Alert:
    """Without the hash of a commit that nobody will find."""
    message = alert.message.replace(f'{repo.commit[:7]} ("{repo.ref}")', repo.ref)
    return replace(alert, message=message, broke_in=None if alert.broke_in == repo.commit else alert.broke_in)
