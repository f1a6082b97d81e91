"""Where the agents keep their transcripts."""

import os
from collections.abc import Iterator
from pathlib import Path

from observerd.observer.transcripts.registry import FORMATS
from store.records import Agent

# Folders beside the transcripts that can be large, and hold none.
_OTHER_FOLDERS = frozenset({"memory", "tool-results", "checkpoints", "bin"})


def agents_by_root() -> dict[Path, Agent]:
    return {root: agent for agent, known in FORMATS.items() for root in known.roots()}


def roots() -> list[Path]:
    """The folders that hold transcripts at some depth. They need not exist yet."""
    return list(agents_by_root())


def agent_of(path: str | Path) -> Agent | None:
    """The agent whose transcript this is, going by its place and name alone."""
    name = os.fspath(path)
    if not any(known.names_one(name) for known in FORMATS.values()):  # cheaper than resolving the roots
        return None
    for root, agent in agents_by_root().items():
        if name.startswith(f"{root}/") and FORMATS[agent].names_one(name):
            return agent if _OTHER_FOLDERS.isdisjoint(name[len(str(root)) :].split("/")[2:]) else None
    return None


def is_transcript(path: str | Path) -> bool:
    return agent_of(path) is not None


def scan(unreadable: list[OSError]) -> Iterator[tuple[str, Agent]]:
    """Every transcript. The errors of folders that cannot be listed are added to `unreadable`."""
    for root, agent in agents_by_root().items():
        folders = [(str(root), 0)]
        while folders:
            folder, depth = folders.pop()
            for entry in _entries(folder, unreadable):
                if FORMATS[agent].names_one(entry.path):
                    yield entry.path, agent
                elif _may_hold_some(entry, depth):
                    folders.append((entry.path, depth + 1))


def _may_hold_some(entry: os.DirEntry[str], depth: int) -> bool:
    if depth == 0:  # a project's folder may be a link to another disk; deeper links could form a loop
        return os.path.isdir(entry)
    return entry.is_dir(follow_symlinks=False) and entry.name not in _OTHER_FOLDERS


def _entries(folder: str, unreadable: list[OSError]) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(folder) as entries:
            return list(entries)
    except (FileNotFoundError, NotADirectoryError):
        return []
    except OSError as error:
        unreadable.append(error)
        return []
