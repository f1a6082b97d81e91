"""The evidence of use: conversations and captured requests, and the window that they cover."""

import gzip
import json
import os
import re
import zlib
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal, NamedTuple

from msgspec import Struct

from observerd.observer.transcripts.assemble import Assembler, first_context
from observerd.observer.transcripts.history import unreadable
from observerd.observer.transcripts.records import Compaction, Load, Skipped, Span, Step, epoch
from observerd.observer.transcripts.source import open_source
from signals.git.locate import checkouts
from signals.homes import claude_home
from signals.notes.memory import slug
from signals.text.files import unicode_text
from signals.text.json_size import MAX_VALUES, has_more_values
from store import transcripts
from store.db import Store
from store.errors import UserError
from store.records import Agent, Problem, Project

MAX_REQUEST = 64 * 1024 * 1024
_PROMPT_KEYS = {"messages", "system", "input", "instructions", "contents", "prompt"}


Event = Step | Load | Compaction | Span


class Window(Struct):
    """How much was looked at. "Never" means nothing without it."""

    unit: Literal["conversation", "request"]
    size: int = 0
    start: datetime | None = None
    end: datetime | None = None
    recording: int = 0  # how many of them say which notes were loaded at the start

    def cover(self, at: float) -> None:
        if when := moment(at):
            self.start, self.end = min(self.start or when, when), max(self.end or when, when)


def moment(at: float) -> datetime | None:
    return datetime.fromtimestamp(int(at), UTC) if at else None


class Conversation(NamedTuple):
    transcript: str
    agent: Agent
    events: Iterator[Event]  # a span ends each finished turn


def conversations(
    db: Store, project: Project, window: Window, problems: list[Problem]
) -> Iterator[Conversation]:
    """Reading their events fills the window in."""
    files = dict(transcripts.of_project(db, project.id))
    # The store knows only transcripts with a finished turn, and a runaway may never finish one.
    for top in checkouts(project):
        for path in sorted((claude_home() / "projects" / slug(top)).glob("*.jsonl")):
            if str(path) not in files and _started_in(str(path)) in ("", str(top)):
                files[str(path)] = "claude"
    for file, agent in files.items():
        yield Conversation(file, agent, _events(file, agent, window, problems))


def _started_in(path: str) -> str:
    """Two folders can have one slug, so the transcript's own word decides."""
    try:
        with open(path, "rb") as file:
            found = re.search(rb'"cwd": ?("(?:[^"\\]|\\.)*")', file.read(1 << 20))
        return os.path.realpath(json.loads(found[1])) if found else ""
    except (OSError, ValueError):
        return ""


def _events(path: str, agent: Agent, window: Window, problems: list[Problem]) -> Iterator[Event]:
    counted = recording = False
    try:
        with open_source(path) as source:
            for event in Assembler(agent, first_context(agent, path)).events(source):
                if isinstance(event, Skipped):
                    continue
                if isinstance(event, Span | Compaction) or not counted:
                    window.cover(event.at if isinstance(event, Span) else epoch(event.timestamp))
                counted = True
                recording |= isinstance(event, Load) and not event.on_demand
                yield event
    except FileNotFoundError:
        pass  # the agent has cleaned it up
    except OSError as error:
        problems.append(unreadable(path, error))
    window.size += counted
    window.recording += recording


def requests(folder: Path, window: Window, problems: list[Problem]) -> Iterator[Conversation]:
    """Each captured request body in or below `folder`, as a conversation that loads its texts."""
    files = sorted(
        path for path in folder.rglob("*") if path.name.lower().endswith(".json.gz") and path.is_file()
    )
    if not files:
        cause = "holds no *.json.gz file" if folder.is_dir() else "is not a folder"
        raise UserError(f"{folder} {cause}.", hint="Name the folder of captured request bodies.")
    for file in files:
        try:
            texts, at = _request_texts(file), _captured_at(file)
        except (OSError, EOFError, ValueError, RecursionError, zlib.error) as error:
            message = f"{file} is not a gzipped JSON request ({error}); it is not in the window."
            problems.append(Problem(str(file), message, "Capture it again, or move it away."))
            continue
        window.size += 1
        window.recording += 1
        window.cover(at)
        sent = datetime.fromtimestamp(at, UTC).isoformat()
        yield Conversation(str(file), "", iter([Load("", text, sent) for text in texts]))


def _request_texts(file: Path) -> list[str]:
    with gzip.open(file) as stream:
        data = stream.read(MAX_REQUEST + 1)
    if len(data) > MAX_REQUEST:
        raise ValueError("it unpacks to over 64 MB")
    if has_more_values(data):
        raise ValueError(f"it holds over {MAX_VALUES:,} values")
    body = json.loads(unicode_text(data))
    texts, keys, values = [], set[str](), [body]
    while values:
        value = values.pop()
        if isinstance(value, str):
            texts.append(value)
        elif isinstance(value, list):
            values += value
        elif isinstance(value, dict):
            keys.update(value)
            values += value.values()
    if keys.isdisjoint(_PROMPT_KEYS):
        raise ValueError("it has no messages")
    return texts


def _captured_at(file: Path) -> float:
    """Capture tools start the name with the time, which survives copying."""
    named = re.match(r"[12]\d{9}(?=(?:\d{3})?\D)", file.name)
    return float(named[0]) if named else file.stat().st_mtime
