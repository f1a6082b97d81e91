"""A checkout's notes, with those that its `.observerd.toml` adds and without those that it excludes."""

import os
from collections.abc import Iterable
from pathlib import Path

from msgspec import Struct

from observerd.base import team
from signals.git.command import git
from signals.notes.discover import discover
from signals.notes.note import NoteSource
from store.records import Problem

_TEXT = (".md", ".mdc", ".mdx", ".markdown", ".rst", ".txt")


class TeamNotes(Struct, frozen=True):
    sources: list[NoteSource]
    left_out: dict[Path, str]  # with the reason
    problems: list[Problem]


def team_notes(checkout: Path, also: Iterable[NoteSource] = ()) -> TeamNotes:
    """Raises GitError."""
    settings, problems = team.load(checkout)
    found = discover(checkout)
    sources = {source.path: source for source in (*also, *found.sources)}
    for path in _added(checkout, settings.notes):
        if path not in sources or sources[path].kind == "document":
            sources[path] = NoteSource(path, "checkout")
    excluded = team.matching(settings.exclude, [os.path.relpath(path, checkout) for path in sources])
    left_out = {path: "in vendored or fixture folders" for path in found.foreign if path not in sources}
    left_out |= {checkout / name: "excluded by .observerd.toml" for name in sorted(excluded)}
    return TeamNotes([source for path, source in sources.items() if path not in left_out], left_out, problems)


def _added(checkout: Path, patterns: tuple[str, ...]) -> list[Path]:
    """Only tracked files, and no links: a repository must not make us read the user's private files."""
    if not patterns or not (checkout / ".git").exists():
        return []
    tracked = [os.fsdecode(name) for name in git(checkout, "ls-files", "-z").split(b"\0")[:-1]]
    paths = [
        checkout / name for name in sorted(team.matching(patterns, tracked)) if name.lower().endswith(_TEXT)
    ]
    return [path for path in paths if os.path.realpath(path) == str(path) and path.is_file()]
