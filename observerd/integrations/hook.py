"""Answers one hook event of Claude Code, Codex or Gemini CLI."""

import contextlib
import json
import os
from pathlib import Path

import msgspec

from observerd.base import config
from store.errors import UserError


class Event(msgspec.Struct):
    hook_event_name: str
    cwd: str = ""
    session_id: str = ""
    source: str = ""  # of a session's start
    stop_hook_active: bool = False  # the turn went on because of a hook


def answer(data: bytes) -> dict[str, str] | None:
    event = msgspec.convert(json.loads(data), Event)
    folder = Path(event.cwd or os.getcwd())
    if event.hook_event_name == "SessionStart" and event.source != "compact":
        return _at_start(event, folder)
    if event.hook_event_name in ("Stop", "AfterAgent") and not event.stop_hook_active:
        return _at_end_of_turn(event, folder)
    return None


def _at_start(event: Event, folder: Path) -> dict[str, str] | None:
    """Agents show a `systemMessage` to the person, and keep it from the model."""
    from observerd.integrations.waiting import waiting_line

    if _checks_turns(folder):
        from observerd.integrations import turn_check

        with contextlib.suppress(UserError, OSError):  # the notice does not depend on it
            turn_check.untold(event.session_id, folder)  # what is broken already is not this agent's doing
    line = waiting_line(folder)
    return {"systemMessage": line} if line else None


def _at_end_of_turn(event: Event, folder: Path) -> dict[str, str] | None:
    if not _checks_turns(folder):
        return None
    from observerd.integrations import turn_check

    alerts = turn_check.untold(event.session_id, folder)
    return {"decision": "block", "reason": turn_check.message(alerts, folder)} if alerts else None


def _checks_turns(folder: Path) -> bool:
    try:
        settings = config.load()
    except UserError:
        return False
    return settings.agents.end_of_turn_check and settings.projects.covers(os.path.realpath(folder))
