"""The end-of-turn check: tells an agent, once, which claims its uncommitted change has made false."""

import os
from collections.abc import Sequence
from pathlib import Path

from observerd.auditing.change import audit_change
from observerd.base import config
from observerd.base.display import one_line
from observerd.base.opening import open_store
from observerd.base.program import typed_command
from signals.git.locate import checkout_of
from store import cursors
from store.ids import digest
from store.records import Alert

_TOLD = "turn-check"
_MAX_SESSIONS = 100
_MAX_LISTED = 20


def untold(session: str, folder: Path) -> list[Alert]:
    """The stale claims that this session has not been told of. From now on, it has."""
    checkout = checkout_of(folder)
    if checkout is None:
        return []
    with open_store() as db:
        report = audit_change(db, config.load(), checkout, staged=False)
        stale = {_key(alert): alert for alert in report.alerts if alert.level == "stale"}
        told = cursors.load(db, _TOLD, dict[str, list[str]]) or {}
        known = told.pop(session, [])
        new = [key for key in stale if key not in known]
        if new:
            told[session] = [*known, *new]
            cursors.save(db, _TOLD, dict(list(told.items())[-_MAX_SESSIONS:]))
    return [stale[key] for key in new]


def _key(alert: Alert) -> str:
    return digest(alert.file or "", alert.subject)


def message(alerts: Sequence[Alert], folder: Path) -> str:
    """Places and names only: a note's words and a commit's subject must not pass for our instructions."""
    lines = ["observerd: the uncommitted change makes these lines of the agent notes false."]
    for alert in alerts[:_MAX_LISTED]:
        place = one_line(f"{os.path.relpath(alert.file or '', folder.resolve())}:{alert.line_start}")
        lines.append(f"- {place} names {one_line(alert.subject, 80)!r} ({alert.rule})")
    command = f"{typed_command()} audit --worktree"
    lines.append(f"Update them as part of the change; `{command}` shows each edit. This is said once.")
    return "\n".join(lines)
