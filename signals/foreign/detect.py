"""Tells another tool's store from a project. This runs on every audit, so it stays light."""

import os
import re
from pathlib import Path

from signals.git.locate import checkout_of
from signals.notes.discover import is_note
from signals.text.files import unicode_text

_MEMORIES = (
    r'(?is)\s*(?:\[|\{\s*"(?:results|memories|facts|episodes|entries)"\s*:\s*\[).*"(?:memory|content)"\s*:'
)
_STORE = r'SQLite format 3|\s*[\[{][\s{]*"|(?:facts|memories|entries):\s+- '
_PROSE = (".md", ".mdc", ".markdown", ".txt")
_PROJECT_MARKS = (".git", ".claude", "CLAUDE.md", "AGENTS.md", "GEMINI.md", "MEMORY.md")


def is_export(path: Path) -> bool:
    """Any file but a note counts, so that a broken export is reported, not taken for an empty project."""
    if not os.path.isdir(path):
        named_as_note = path.suffix.lower() in _PROSE or is_note(path.name)
        return bool(re.match(_STORE, head(path))) if named_as_note else os.path.exists(path)
    if any(os.path.lexists(path / name) for name in _PROJECT_MARKS) or not (files := json_files(path)):
        return False
    if any(re.match(_MEMORIES, head(file)) for file in files[:20]):
        return True
    only_json = len(files) == sum(not name.startswith(".") for name in os.listdir(path))
    return only_json and checkout_of(path) is None


def json_files(folder: Path) -> list[Path]:
    try:
        names = sorted(os.listdir(folder))
    except OSError:
        return []
    return [folder / name for name in names if name.lower().endswith(".json") and not name.startswith(".")]


def head(path: Path) -> str:
    """The start of a file; empty if it cannot be read."""
    try:
        if not path.is_file():
            return ""
        with path.open("rb") as file:
            data = file.read(8192)
    except OSError:
        return ""
    return unicode_text(data)
