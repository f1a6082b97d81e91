"""What an uncommitted change breaks, for whoever is about to commit it: each claim with its edit."""

from observerd.auditing.report import Report
from observerd.base.display import one_line, plural, short_path
from observerd.base.output import say
from store.records import Alert, Claim


def print_change(report: Report) -> None:
    for alert in report.alerts:
        style = "red" if alert.level == "stale" else "yellow"
        say((f"{alert.level}[{alert.rule}]", style), (f" {one_line(alert.message, 600)}", "bold"))
        say(("  --> ", "dim"), one_line(f"{short_path(alert.file or '')}:{alert.line_start}", 400))
        _edit(alert, report.claims[alert.claim_id or ""])
        say()
    if stale := {alert.claim_id for alert in report.alerts if alert.level == "stale"}:
        say((f"The {report.change} change makes {plural(len(stale), 'claim')} false.", "bold"))
        say("Mend the note and stage it too." if report.change == "staged" else "Mend the note as well.")
        say("If a claim is right as it is, add <!-- observerd: ignore --> to its line.")
    elif not report.incomplete:
        limit = ", as far as could be checked" if report.problems else ""
        say(f"The {report.change} change makes no claim stale{limit}.")


def _edit(alert: Alert, claim: Claim) -> None:
    has_edit = alert.action in ("correct", "supersede")
    for line in claim.text.splitlines():
        say((f"  - {line}", "red") if has_edit else f"  | {line}")
    for line in (alert.fix or "").splitlines():
        say((f"  + {line}", "green"))
    if not has_edit:
        say(("  = No safe edit is known: rewrite it.", "dim"))
    elif not alert.fix:
        say(("  = Remove it, with what is nested under it.", "dim"))
