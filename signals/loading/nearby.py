"""Files around the start folder that wait to be loaded, or only look as if they load."""

import os
import re
from pathlib import Path
from typing import Protocol

from signals.git.locate import checkout_of
from signals.loading.records import AGENT_NAMES
from signals.loading.tracer import Tracer, children
from signals.notes.discover import notes_in_checkout
from signals.notes.locations import ON_REQUEST

_LOOKALIKE = re.compile(
    r"(?i)\.?(?:claude|agents?|gemini)(?:[._-](?:local|override))?\.(?:md|markdown|mdx|txt)(?:\.\w+)?"
    r"|memory\.md|\.(?:cursor|windsurf|cline)rules"
)
_AGENT_FOLDERS = (".claude", ".codex", ".gemini")


class Loader(Protocol):
    """One agent's way of finding its notes."""

    home: Path
    folders: list[Path]  # those that it searches at the start, outermost first
    names: tuple[str, ...]  # of the files that it looks for

    def start(self) -> None:
        """Trace what is sent at the start."""

    def skills(self) -> None:
        """Trace the skills, subagents and commands."""

    def below(self, folder: Path) -> None:
        """Trace the notes of a folder under the start folder."""

    def why_not(self, path: Path) -> str | None:
        """A reason of its own for leaving this file out."""


def look_around(tracer: Tracer, loader: Loader) -> None:
    start = tracer.folder
    sources = notes_in_checkout(checkout_of(start) or start)
    notes = [source.path for source in sources if source.kind not in ON_REQUEST]
    folders = sorted({_governed(path) for path in notes} - {start, *start.parents})
    for folder in folders:
        if folder.is_relative_to(start):
            loader.below(folder)
    places = [*tracer.all_folders, *folders]
    inner = [folder / name for folder in (start, *loader.folders) for name in _AGENT_FOLDERS]
    others = [folder for folder in inner if folder.parent != Path.home()]  # the other agents' own homes
    for folder in (loader.home, *places, *others):
        for path in children(folder):
            if _LOOKALIKE.fullmatch(path.name) and os.path.isfile(path):
                tracer.skip(path, loader.why_not(path) or _why_not(path, tracer, loader))


def _governed(note: Path) -> Path:
    """The folder that a note speaks for."""
    return next((folder.parent for folder in note.parents if folder.name == ".claude"), note.parent)


def _why_not(path: Path, tracer: Tracer, loader: Loader) -> str:
    agent = AGENT_NAMES[tracer.trace.agent]
    if path.name not in loader.names:
        for name in loader.names:
            if name.lower() == path.name.lower():
                return f"the name must be {name}, in that letter case"
        return f"{agent} does not read this name"
    if path.parent == loader.home or path.parent.name in _AGENT_FOLDERS:
        return f"{agent} does not look for this name in {path.parent.name}/"
    if path.parent in loader.folders:
        return "this worktree has its own copy"
    if not tracer.folder.is_relative_to(path.parent):
        return "it is in another part of the tree"
    return "it is above the git root" if checkout_of(tracer.folder) else "outside git, no parent is searched"
