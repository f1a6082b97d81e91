"""Shows findings, each with where it came from."""

import time
from collections.abc import Sequence
from datetime import UTC, datetime

from observerd.base.display import one_line, plural, short_path
from observerd.base.output import say, say_json
from observerd.observer.personal import is_personal
from observerd.observer.transcripts.registry import FORMATS
from store import findings, projects
from store.db import Store
from store.findings import Finding, Tally

_SOURCES = {
    "user": "the user",
    "tool": "a tool result",
    "assistant": "the assistant",
    "pasted": "pasted text",
}


def when(at: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(at))


def origin(finding: Finding) -> str:
    parts = [f"From {_SOURCES[finding.source]} in {FORMATS[finding.agent].title}, {when(finding.at)}"]
    if finding.found_by != "rules":
        parts.append(f"picked by {finding.found_by}")
    return ", ".join(parts)


def tally_in_words(tally: Tally) -> str:
    """How often a lesson came up, and what it cost."""
    often = (
        "once"
        if tally.turns == 1
        else f"{tally.turns:,} times in {plural(tally.conversations, 'conversation')}"
    )
    costs = []
    if tally.failures:
        costs.append(plural(tally.failures, "failed call"))
    if tally.said_by_user:
        costs.append(f"{plural(tally.said_by_user, 'message')} from you")
    return f"It came up {often}" + (f", and cost {' and '.join(costs)}." if costs else ".")


def show(db: Store, found: Sequence[Finding], *, searched: bool, as_json: bool) -> None:
    roots = {p.id: p.root for p in (*projects.known(db), *projects.known(db, missing=True))}
    if as_json:
        say_json(
            {"findings": [_as_json(f, findings.tally(db, f.id), roots.get(f.project_id)) for f in found]}
        )
        return
    for project_id in dict.fromkeys(finding.project_id for finding in found):
        say((short_path(roots.get(project_id, project_id)), "bold"))
        for finding in (finding for finding in found if finding.project_id == project_id):
            _print(finding, findings.tally(db, finding.id))
    if found:
        say(f"{plural(len(found), 'finding')}.")
    elif findings.count(db):
        say("No finding matches." if searched else "No findings in this project.")
    else:
        say("No findings yet. `observerd observe` reads your agents' transcripts.")


def _print(finding: Finding, tally: Tally) -> None:
    say("  ", (finding.id, "yellow"), f"  {finding.kind}: {finding.text}")
    if finding.superseded is not None:
        say("      ", (f"superseded: {one_line(finding.superseded)}", "red"))
    say(f"      “{one_line(finding.quote, 300)}”")
    say("      ", (f"{origin(finding)}. {tally_in_words(tally)}", "dim"))
    say("      ", (f"{short_path(finding.transcript)}:{finding.line}", "dim"))
    say()


def _as_json(finding: Finding, tally: Tally, root: str | None) -> dict[str, object]:
    return {
        "id": finding.id,
        "project": root,
        "kind": finding.kind,
        "text": finding.text,
        "quote": finding.quote,
        "source": finding.source,
        "found_by": finding.found_by,
        "anchors": finding.anchors,
        "confirmations": finding.confirmations,
        "conversations": tally.conversations,
        "failed_calls": tally.failures,
        "personal": is_personal(finding),
        "status": "live" if finding.superseded is None else "superseded",
        "reason": finding.superseded,
        "agent": finding.agent,
        "session": finding.session,
        "transcript": finding.transcript,
        "line": finding.line,
        "at": datetime.fromtimestamp(finding.at, UTC).isoformat(timespec="seconds"),
    }
