"""A checkout's notes, with those that its `.observerd.toml` adds and without those that it excludes."""

import os
from collections.abc import Iterable
from pathlib import Path

from observerd.base import team
from signals.git.command import git
from signals.notes.discover import notes_in_checkout
from signals.notes.note import NoteSource
from store.records import Problem

_TEXT = (".md", ".mdc", ".mdx", ".markdown", ".rst", ".txt")


def team_notes(checkout: Path, also: Iterable[Path] = ()) -> tuple[list[NoteSource], list[Problem]]:
    """Raises GitError."""
    settings, problems = team.load(checkout)
    sources = {source.path: source for source in notes_in_checkout(checkout, strict=True)}
    sources |= {path: NoteSource(path, "checkout") for path in (*also, *_added(checkout, settings.notes))}
    excluded = team.matching(settings.exclude, [os.path.relpath(path, checkout) for path in sources])
    return [
        source for path, source in sources.items() if os.path.relpath(path, checkout) not in excluded
    ], problems


def _added(checkout: Path, patterns: tuple[str, ...]) -> list[Path]:
    """Only tracked files, and no links: a repository must not make us read the user's private files."""
    if not patterns or not (checkout / ".git").exists():
        return []
    tracked = [os.fsdecode(name) for name in git(checkout, "ls-files", "-z").split(b"\0")[:-1]]
    paths = [
        checkout / name for name in sorted(team.matching(patterns, tracked)) if name.lower().endswith(_TEXT)
    ]
    return [path for path in paths if os.path.realpath(path) == str(path) and path.is_file()]
