"""`observerd trace`."""

from pathlib import Path
from typing import Annotated

import typer

from observerd.base.display import one_line, plural, short_path
from observerd.base.output import say, say_json, warn
from observerd.cli import options
from signals.loading.caps import NEAR
from signals.loading.records import AGENT_NAMES, Agent, Line, Listed, Loaded, Trace, Unloaded
from signals.secrets import redact
from store.errors import UserError

_SHOWN = 10


def command(
    path: Annotated[Path, typer.Argument(help="The folder that the agent starts in.")] = Path(),
    agent: Annotated[Agent, typer.Option("--agent", help="Whose view to show.")] = "claude",
    output: options.Format = "text",
) -> None:
    """Show which notes an agent is sent in a folder, and which it never sees.

    Examples:

    observerd trace

    observerd trace services/api --agent codex
    """
    from signals.loading.trace import trace

    if not path.is_dir():
        cause = "is not a folder" if path.exists() else "does not exist"
        raise UserError(f"{path} {cause}.", hint="Name the folder that the agent starts in.")
    found = trace(path, agent)
    warn(found.problems)
    if output == "json":
        say_json(
            {
                "agent": agent,
                "folder": found.folder,
                "tokens": found.tokens,
                "loaded": [_record(loaded) for loaded in found.loaded],
                "listed": [_entry(listed) for listed in found.listed],
                "on_demand": found.on_demand,
                "not_loaded": found.not_loaded,
                "problems": found.problems,
            }
        )
    else:
        _print(found)


def _quoted(line: Line) -> str:
    return redact(line.text.strip())


def _record(loaded: Loaded) -> dict[str, object]:
    return {
        "file": loaded.file,
        "kind": loaded.kind,
        "imported_by": loaded.imported_by,
        "lines": loaded.lines,
        "bytes": len(loaded.text.encode()),
        "tokens": loaded.tokens,
        "truncated": loaded.truncated,
        "cap": loaded.cap,
        "lost": [{"line": line.number, "text": _quoted(line)} for line in loaded.lost],
        "garbled": loaded.garbled,
    }


def _entry(listed: Listed) -> dict[str, object]:
    return {"file": listed.file, "kind": listed.kind, "name": redact(listed.name), "tokens": listed.tokens}


def _print(found: Trace) -> None:
    who = f"{AGENT_NAMES[found.agent]}, started in {short_path(found.folder)},"
    if found.loaded:
        tokens = sum(loaded.tokens for loaded in found.loaded)
        size = f"{plural(len(found.loaded), 'file')}, about {plural(tokens, 'token')}"
        say((f"{who} is sent {size}:", "bold"))
    else:
        say((f"{who} is sent no notes.", "bold"))
    for number, loaded in enumerate(found.loaded, 1):
        kind = f"imported by {short_path(loaded.imported_by)}" if loaded.imported_by else loaded.kind
        size = f"{plural(loaded.lines, 'line')}, {plural(loaded.tokens, 'token')}"
        say(f"{number:>3}. {short_path(loaded.file)}  ", (f"{kind}, {size}", "dim"))
        _print_faults(loaded)
    _print_listed(found.listed)
    _print_others("On demand", found.on_demand)
    _print_others("Not loaded", found.not_loaded)


def _print_faults(loaded: Loaded) -> None:
    if loaded.garbled:
        say(("     garbled: the agent reads it as UTF-8, which it is not; save it as UTF-8", "red"))
    if loaded.lost:
        say((f"     cut off at line {loaded.lost[0].number}: it needs {loaded.cap}. Lost:", "red"))
    elif loaded.cap and loaded.cap.share >= NEAR:
        say((f"     near the limit: {loaded.cap}", "yellow"))
    for line in loaded.lost[:_SHOWN]:
        say(f"     {line.number:>5}  {one_line(_quoted(line), 100)}")
    if len(loaded.lost) > _SHOWN:
        say((f"     and {len(loaded.lost) - _SHOWN:,} more; --format json lists them all", "dim"))


def _print_listed(entries: list[Listed]) -> None:
    if entries:
        size = plural(sum(listed.tokens for listed in entries), "token")
        say("\n", (f"Listed at the start, in about {size}; the body loads when it is used:", "bold"))
    for listed in entries:
        say(f"     {short_path(listed.file)}  ", (f"{listed.kind}, {plural(listed.tokens, 'token')}", "dim"))


def _print_others(title: str, files: list[Unloaded]) -> None:
    if files:
        say("\n", (f"{title}:", "bold"))
    for unloaded in files:
        say(f"     {short_path(unloaded.file)}  ", (unloaded.reason, "dim"))
