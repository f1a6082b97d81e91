"""Registers `observerd hook` in an agent's settings, and takes it out again."""

import json
import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from observerd.base.files import write_atomically
from observerd.base.program import installed_command
from observerd.integrations import json_edits
from observerd.integrations.agents import Agent
from observerd.integrations.receipt import AddedHooks, Receipt
from signals.text.files import read_bytes
from store.errors import UserError

_MAX_SETTINGS = 16 * 1024 * 1024
_NEW_FILE = "{}\n"
_BLANK = re.compile(r"\ufeff?\s*")
_NO_SETTINGS = re.compile(r"\s*\{\s*\}\s*")  # and no comment
_CALLS_US = re.compile(r"observerd\S* hook$")
_BY_HAND = "Correct the file and run this again, or edit its hooks yourself."


@dataclass(frozen=True)
class Registration:
    file: Path
    before: str
    after: str
    added: AddedHooks
    entries: list[str]  # for the user to read


def plan(agent: Agent, receipt: Receipt) -> Registration | None:
    """None if the agent runs the hook already."""
    file, command = agent.home() / agent.hooks_file, f"{installed_command()} hook"
    before = _read(file)
    text, earlier = before, receipt.hooks.get(str(file))
    added = AddedHooks(command, [], made_file=not file.exists())
    if _BLANK.fullmatch(before):
        text, added.blank = _NEW_FILE, before
    elif earlier:
        added.made_file, added.blank = earlier.made_file, earlier.blank
    if earlier and earlier.command != command:  # observerd has been installed elsewhere since
        text = _without(file, text, earlier)
    elif earlier:
        added.texts += earlier.texts
    entry, entries = {"hooks": [{"type": "command", "command": command}]}, []
    for event in ("SessionStart", agent.end_of_turn):
        groups = _settings(file, text).get("hooks", {}).get(event, [])
        if not any(_CALLS_US.search(_command_of(hook)) for group in groups for hook in _hooks_of(group)):
            text, part = json_edits.append(text, ["hooks", event], entry)
            added.texts.append(part)
            entries.append(f'"{event}": {json.dumps([entry], ensure_ascii=False)}')
    return Registration(file, before, text, added, entries) if text != before else None


def register(planned: Registration, receipt: Receipt) -> None:
    receipt.make_folder_for(planned.file)
    receipt.hooks[str(planned.file)] = planned.added
    receipt.save()
    _replace(planned.file, planned.before, planned.after)


def unregister(file: Path, receipt: Receipt) -> None:
    added, before = receipt.hooks[str(file)], _read(file)
    after = before if _BLANK.fullmatch(before) else _without(file, before, added)
    is_emptied = _NO_SETTINGS.fullmatch(after)
    if is_emptied and added.made_file and not file.is_symlink():
        file.unlink()
    elif is_emptied and added.blank is not None and not added.made_file:
        _replace(file, before, added.blank)
    elif after != before:
        _replace(file, before, after)
    del receipt.hooks[str(file)]


def _without(file: Path, text: str, added: AddedHooks) -> str:
    """The exact text as it was, unless the file has been rewritten around our part."""
    wanted = _dropping(_settings(file, text), added.command)
    if wanted == _settings(file, text):
        return text
    cut = text
    for part in reversed(added.texts):
        cut = "".join(cut.rsplit(part, 1))
    if _is_same(cut, wanted):
        return cut
    if json_edits.has_comments(text):
        raise UserError(
            f"{file} has been changed around observerd's hooks, and its comments would be lost.",
            hint=f"Take out the entries with the command {added.command} yourself.",
        )
    return json.dumps(wanted, indent=2, ensure_ascii=False) + "\n"


def _is_same(text: str, wanted: dict[str, Any]) -> bool:
    try:
        return _without_empty_lists(json_edits.parse(text)) == _without_empty_lists(wanted)
    except ValueError:
        return False


def _dropping(settings: dict[str, Any], command: str) -> dict[str, Any]:
    """The settings without the hooks that run `command`, and without what only held those."""
    events = {}
    for event, groups in settings.get("hooks", {}).items():
        kept = groups
        if isinstance(groups, list):
            kept = [rest for group in groups if (rest := _other_hooks(group, command)) is not None]
        if kept or kept == groups:
            events[event] = kept
    if events or not settings.get("hooks"):
        return {key: events if key == "hooks" else value for key, value in settings.items()}
    return {key: value for key, value in settings.items() if key != "hooks"}


def _other_hooks(group: Any, command: str) -> Any:
    others = [hook for hook in _hooks_of(group) if _command_of(hook) != command]
    if others == _hooks_of(group):
        return group
    return group | {"hooks": others} if others else None


def _without_empty_lists(settings: dict[str, Any]) -> dict[str, Any]:
    return settings | {
        "hooks": {event: groups for event, groups in settings.get("hooks", {}).items() if groups}
    }


def _hooks_of(group: Any) -> list[Any]:
    hooks = group.get("hooks") if isinstance(group, dict) else None
    return hooks if isinstance(hooks, list) else []


def _command_of(hook: Any) -> str:
    return str(hook.get("command", "")) if isinstance(hook, dict) else ""


def _settings(file: Path, text: str) -> dict[str, Any]:
    try:
        settings = json_edits.parse(text)
    except (ValueError, RecursionError) as error:
        raise UserError(
            f"{file} is not valid JSON ({error}); it was left as it is.", hint=_BY_HAND
        ) from error
    hooks = settings.get("hooks", {}) if isinstance(settings, dict) else None
    events = ("SessionStart", "Stop", "AfterAgent")
    if not isinstance(hooks, dict) or not all(isinstance(hooks.get(event, []), list) for event in events):
        raise UserError(f"The hooks of {file} have an unknown form; it was left as it is.", hint=_BY_HAND)
    return dict(settings)


def _read(file: Path) -> str:
    try:
        return read_bytes(file, _MAX_SETTINGS).decode(errors="surrogateescape")
    except FileNotFoundError:
        return ""


def _replace(file: Path, before: str, after: str) -> None:
    def refuse_if_changed() -> None:
        if _read(file) != before:
            raise UserError(f"{file} has just been changed; it was left as it is.", hint="Run this again.")

    if file.exists() and not os.access(file, os.W_OK):
        raise UserError(f"{file} is read-only; it was left as it is.", hint=_BY_HAND)
    write_atomically(file, after.encode(errors="surrogateescape"), last_check=refuse_if_changed)
