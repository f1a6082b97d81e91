"""A note: where it is, and what it says now."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from signals.text import Decoded, decode, read_bytes
from store.errors import UserError
from store.ids import digest

MAX_NOTE = 2 * 1024 * 1024

# checkout: lies in a checkout, and is judged against that checkout's HEAD.
# shared: serves every worktree of one project, and is judged against the default branch.
# global: serves many projects, so no project's code can prove it false.
Scope = Literal["checkout", "shared", "global"]


@dataclass(frozen=True, slots=True)
class NoteSource:
    path: Path
    scope: Scope


@dataclass(frozen=True, slots=True)
class Note:
    path: Path
    scope: Scope
    content: Decoded
    digest: str  # of the bytes
    mtime: float

    @property
    def text(self) -> str:
        return self.content.text


def read_note(source: NoteSource) -> Note:
    """Raises FileNotFoundError if the note is gone, and UserError if it cannot be used."""
    data = read_bytes(source.path, MAX_NOTE)
    content = decode(data)
    if "\0" in content.text:
        raise UserError(f"{source.path} is not a text file.", hint="Save it as UTF-8 Markdown.")
    return Note(source.path, source.scope, content, digest(data), source.path.stat().st_mtime)
