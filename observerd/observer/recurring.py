"""Reports a command that keeps failing: once, with what worked. A single failure may be an accident."""

from collections import Counter

from store import failed_commands, findings
from store.db import Store
from store.failed_commands import FailedCommand
from store.findings import Finding

MIN_TURNS = 2


def record(db: Store, project_id: str, failed: FailedCommand) -> bool:
    """Whether this failure makes a new finding."""
    failed_commands.add(db, project_id, failed)
    if reported := _reported(db, project_id, failed):
        findings.confirm(db, reported[0].id, failed.sighting)
        for rival in reported[1:]:
            findings.merge(db, reported[0].id, rival.id, failed.sighting.at)
        return False
    if failed.advice is None and failed_commands.count(db, project_id, failed.fault) > MIN_TURNS:
        return False  # still nothing is known to work
    history = failed_commands.with_fault(db, project_id, failed.fault)
    advised = [(one.advice, one.sighting) for one in history if one.advice]
    if len(history) < MIN_TURNS or not advised:
        return False
    times = Counter(advice.id for advice, _ in advised)
    # Of remedies that worked equally often, the shortest is the least bound to one task.
    best, sighting = min(advised, key=lambda pair: (-times[pair[0].id], len(pair[0].audited)))
    is_new = findings.add(db, best, sighting.failures)
    for one in history:
        findings.confirm(db, best.id, one.sighting)
    return is_new


def _reported(db: Store, project_id: str, failed: FailedCommand) -> list[Finding]:
    """The findings on this fault. One that the user took away comes first, so that it stays away."""
    known = findings.search(db, failed.start, project_id, superseded=True)
    about = [finding for finding in known if finding.kind == "command" and _warns_of(finding, failed)]
    removed = [finding for finding in about if findings.was_removed_by_user(db, finding.id)]
    return removed[:1] or sorted((f for f in about if f.superseded is None), key=lambda f: f.at)


def _warns_of(finding: Finding, failed: FailedCommand) -> bool:
    command, _, cause = finding.text.partition("`, not `")[2].partition("`, which fails")
    has_start = f" {_unquoted(failed.start)} " in f" {_unquoted(command)} "
    return has_start and cause.strip(" ().") == failed.cause


def _unquoted(command: str) -> str:
    return command.replace('"', "").replace("'", "")
