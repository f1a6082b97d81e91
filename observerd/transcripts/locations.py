"""Where the agents keep their transcripts."""

import os
from collections.abc import Iterator
from pathlib import Path

from signals.homes import claude_home, codex_home, gemini_home
from store.records import Agent

# Folders beside the transcripts that can be large, and hold none.
_OTHER_FOLDERS = frozenset({"memory", "tool-results", "checkpoints", "bin"})


def agents_by_root() -> dict[Path, Agent]:
    return {
        claude_home() / "projects": "claude",
        codex_home() / "sessions": "codex",
        codex_home() / "archived_sessions": "codex",
        gemini_home() / "tmp": "gemini",
    }


def roots() -> list[Path]:
    """The folders that hold transcripts at some depth. They need not exist yet."""
    return list(agents_by_root())


def _named_like_one(agent: Agent, path: str) -> bool:
    if agent == "gemini":
        return path.endswith((".jsonl", ".json")) and "/chats/" in path
    return path.endswith((".jsonl", ".jsonl.zst") if agent == "codex" else ".jsonl")


def agent_of(path: str | Path) -> Agent | None:
    """The agent whose transcript this is, going by its place and name alone."""
    name = os.fspath(path)
    if not name.endswith((".jsonl", ".json", ".zst")):
        return None
    for root, agent in agents_by_root().items():
        if name.startswith(f"{root}/") and _named_like_one(agent, name):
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
                if _named_like_one(agent, entry.path):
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
