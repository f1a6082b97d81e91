"""Adds one audited project to a report."""

from observerd.auditing.open_alerts import LEVELS, open_alerts
from observerd.auditing.project import Audited, Focus
from observerd.auditing.report import Report, Revision
from observerd.auditing.unchecked import unchecked
from observerd.base.config import Config
from store import assessments, verdicts
from store.db import Store
from store.records import Problem


def add_project(report: Report, db: Store, config: Config, audited: Audited, focus: Focus) -> None:
    project, found = audited.project, audited.survey
    claims = {claim.id: claim for claim_set in audited.claim_sets for claim in claim_set.claims}
    alerts = [alert for alert in open_alerts(db, project.id, config) if focus.takes(alert.file, found)]
    # Every project raises the same alerts on a user-level note.
    reported = {(alert.file, alert.line_start, alert.rule, alert.subject) for alert in report.alerts}
    alerts = [a for a in alerts if a.claim_id or (a.file, a.line_start, a.rule, a.subject) not in reported]
    judged = verdicts.current(db, project.id)
    measured = {claim_id for claim_id, checked in assessments.checked(db, project.id).items() if checked}
    measured |= {claim_id for claim_id, verdict in judged.items() if verdict.outcome != "unverifiable"}

    report.roots.append(str(focus.checkout or project.root))
    for repo in (claim_set.repo for claim_set in audited.claim_sets if claim_set.repo and claim_set.claims):
        if (revision := Revision(str(repo.root), repo.ref, repo.commit)) not in report.revisions:
            report.revisions.append(revision)
    report.notes += [
        file for file, note in found.notes.items() if note.scope != "global" and focus.takes(file, found)
    ]
    report.kinds |= {file: found.notes[file].kind for file in report.notes if file in found.notes}
    if not focus.notes:
        report.left_out |= {file: why for file, why in found.left_out.items() if file not in found.notes}
        report.left_out |= dict.fromkeys(sorted(found.user_level), "for all projects (hygiene only)")
    report.claims |= claims
    report.checked |= measured & claims.keys()
    report.alerts = sorted([*report.alerts, *alerts], key=lambda alert: LEVELS.index(alert.level))
    for claim_id, reason in assessments.unknown(db, project.id):
        if claim_id in claims:
            report.unknown[reason] = report.unknown.get(reason, 0) + 1
    if report.scores is not None:
        report.scores |= {
            key: done.score for key, done in assessments.load(db, project.id).items() if key in claims
        }
        for alert in alerts:
            if alert.claim_id in claims and alert.claim_id and alert.level != "hygiene":
                report.scores[alert.claim_id] = max(alert.score, report.scores.get(alert.claim_id, 0))

    named = [str(path) for path in focus.notes]
    if focus.personal:
        _add_user_level(report, audited, named)
        report.problems += [problem for problem in audited.problems if problem.source != project.root]
        report.give_up(*unchecked(db, audited, focus))
        return
    report.problems += audited.problems
    hint = "To check it against one project, name that with --repo."
    report.problems += [
        Problem(file, f"{file} serves other projects, so it gets hygiene checks only.", hint)
        for file in named
        if file in found.notes and file in found.user_level
    ]
    absent = [
        file
        for file in named
        if file not in found.notes and found.is_gone(file) and file not in found.unreadable
    ]
    report.give_up(
        *(Problem(file, f"{file} does not exist.", "Check the path given to --note.") for file in absent)
    )
    report.give_up(*unchecked(db, audited, focus))


def _add_user_level(report: Report, audited: Audited, named: list[str]) -> None:
    """Such claims have had every check that can apply to them."""
    from observerd.auditing.checks.user_paths import user_level_claims

    for file, claims in user_level_claims(audited.survey, audited.project.id).items():
        if file in named:
            report.notes.append(file)
            report.claims |= {claim.id: claim for claim in claims}
            report.checked |= {claim.id for claim in claims}
