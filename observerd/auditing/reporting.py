"""Adds one audited project to a report."""

from observerd.auditing.open_alerts import gravest_first, open_alerts
from observerd.auditing.project import Audited, Focus
from observerd.auditing.report import Report, Revision
from observerd.auditing.unchecked import unchecked
from observerd.base.config import Config
from store import assessments, verdicts
from store.db import Store
from store.records import Alert, Problem


def add_project(report: Report, db: Store, config: Config, audited: Audited, focus: Focus) -> None:
    found = audited.survey
    alerts = [
        alert for alert in open_alerts(db, audited.project.id, config) if focus.takes(alert.file, found)
    ]
    _add_notes(report, audited, focus)
    _add_claims(report, db, audited)
    _add_alerts(report, alerts)
    _add_scores(report, db, audited, alerts)
    if focus.personal:
        _add_user_level(report, audited)
    else:
        _add_problems(report, audited)
    report.give_up(*unchecked(db, audited, focus))


def _add_notes(report: Report, audited: Audited, focus: Focus) -> None:
    found = audited.survey
    report.roots.append(str(focus.checkout or audited.project.root))
    for file, note in found.notes.items():
        if note.scope != "global" and focus.takes(file, found):
            report.notes.append(file)
    report.kinds |= {file: found.notes[file].kind for file in report.notes if file in found.notes}
    if not focus.notes:
        report.left_out |= {file: why for file, why in found.left_out.items() if file not in found.notes}
        report.left_out |= dict.fromkeys(sorted(found.user_level), "for all projects (hygiene only)")


def _add_claims(report: Report, db: Store, audited: Audited) -> None:
    project_id, claims = audited.project.id, audited.claims
    for repo in (claim_set.repo for claim_set in audited.claim_sets if claim_set.repo and claim_set.claims):
        if (revision := Revision(str(repo.root), repo.ref, repo.commit)) not in report.revisions:
            report.revisions.append(revision)
    judged = verdicts.current(db, project_id)
    measured = {claim_id for claim_id, checked in assessments.checked(db, project_id).items() if checked}
    measured |= {claim_id for claim_id, verdict in judged.items() if verdict.outcome != "unverifiable"}
    report.claims |= claims
    report.checked |= measured & claims.keys()
    report.unknown.update(why for claim_id, why in assessments.unknown(db, project_id) if claim_id in claims)


def _add_alerts(report: Report, alerts: list[Alert]) -> None:
    """Every project raises the same alerts on a user-level note, and they are reported once."""
    reported = {(alert.file, alert.line_start, alert.rule, alert.subject) for alert in report.alerts}
    new = [a for a in alerts if a.claim_id or (a.file, a.line_start, a.rule, a.subject) not in reported]
    report.alerts = gravest_first([*report.alerts, *new])


def _add_scores(report: Report, db: Store, audited: Audited, alerts: list[Alert]) -> None:
    if report.scores is None:
        return
    claims, assessed = audited.claims, assessments.load(db, audited.project.id)
    report.scores |= {key: done.score for key, done in assessed.items() if key in claims}
    for alert in alerts:
        if alert.claim_id in claims and alert.level != "hygiene":
            report.scores[alert.claim_id] = max(alert.score, report.scores.get(alert.claim_id, 0))


def _add_problems(report: Report, audited: Audited) -> None:
    found = audited.survey
    report.problems += found.problems
    for file in audited.named:
        if file in found.notes and file in found.user_level:
            message = f"{file} serves other projects, so it gets hygiene checks only."
            report.problems.append(
                Problem(file, message, "To check it against one project, name that with --repo.")
            )
    absent = [file for file in audited.named if file not in found.notes and file not in found.unreadable]
    hint = "Check the path given to --note."
    report.give_up(
        *(Problem(file, f"{file} does not exist.", hint) for file in absent if found.is_gone(file))
    )


def _add_user_level(report: Report, audited: Audited) -> None:
    """Such claims have had every check that can apply to them."""
    from observerd.auditing.checks.user_paths import user_level_claims

    for file, claims in user_level_claims(audited.survey, audited.project.id).items():
        if file in audited.named:
            report.notes.append(file)
            report.claims |= {claim.id: claim for claim in claims}
            report.checked |= {claim.id for claim in claims}
    report.problems += [problem for problem in audited.problems if problem.source != audited.project.root]
