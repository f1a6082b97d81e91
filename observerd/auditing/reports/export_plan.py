"""The plan of fixes for another tool's store, for the user to carry out there."""

import json
import os
from pathlib import Path

import msgspec

from observerd.auditing.exports import ExportAudit, Scored
from observerd.base.display import one_line
from observerd.base.output import SCHEMA, say
from signals.foreign.checks import ACTIONS
from store.errors import UserError


def _steps(audit: ExportAudit) -> list[Scored]:
    return [entry for entry in audit.ranked() if entry.action != "keep"]


def print_actions(audit: ExportAudit) -> None:
    counts = {action: sum(entry.action == action for entry in audit.entries) for action in ACTIONS}
    if not audit.entries:
        return
    if audit.report.revisions:
        measured = audit.report.extras["checked_against_code"]
        say(f"{measured:,} named something that the code could confirm or refute.")
    else:
        say(("With --repo, the entries are also checked against code.", "dim"))
    suggested = ", ".join(f"{action} {count:,}" for action, count in counts.items() if count)
    say(f"{audit.report.stale_rate:.0%} of the entries are flagged. Suggested: {suggested}.")


def print_plan(audit: ExportAudit) -> None:
    steps = _steps(audit)
    if steps:
        say("\n", ("Plan (the store itself is never changed):", "bold"))
    elif not audit.report.incomplete:
        say("The plan is empty: every entry can stay.")
    for entry in steps:
        say(
            (f"{entry.action:<9}", "bold"),
            f" {entry.score:.2f} {one_line(entry.entry_id)}  {one_line(entry.text, 80)}",
        )
        for reason in entry.reasons:
            say((f"{'':<15}{one_line(reason, 300)}", "dim"))
        if entry.fix:
            say((f"{'':<15}new text: {one_line(entry.fix, 300)}", "green"))


def write_plan(audit: ExportAudit, path: Path) -> None:
    """As JSON, and only to a new file, which therefore cannot be the source."""
    source = audit.report.roots[0]
    if os.path.realpath(path.parent) == source:
        raise UserError(f"{path} would lie inside the export; no plan was written.", hint="Put it elsewhere.")
    plan = {"schema": SCHEMA, "source": source, "steps": _steps(audit), "problems": audit.report.problems}
    text = json.dumps(msgspec.to_builtins(plan), indent=2) + "\n"
    try:
        with open(os.open(path, os.O_CREAT | os.O_EXCL | os.O_WRONLY, 0o600), "w") as file:
            file.write(text)
    except FileExistsError as error:
        raise UserError(f"{path} exists already; no plan was written.", hint="Name a new file.") from error
