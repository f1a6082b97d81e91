"""A note: where it is, and what it says now."""

import re
from functools import cached_property
from pathlib import Path
from typing import Literal

from msgspec import Struct

from signals.notes.locations import ON_REQUEST, Kind
from signals.secrets import Secret, find_secrets
from signals.text.files import Decoded, decode, read_bytes
from store.errors import UserError
from store.ids import digest

MAX_NOTE = 2 * 1024 * 1024
# Part of the digest of a note beyond ASCII. Change it when such notes read differently, to renew claims.
_READING = "2"
_PATTERN_KEY = re.compile(rb"\n(?:paths|globs|applyTo|fileMatchPattern):")

# checkout: lies in a checkout, and is judged against that checkout's HEAD.
# shared: serves every worktree of one project, and is judged against the default branch.
# global: serves many projects, so no project's code can prove it false.
Scope = Literal["checkout", "shared", "global"]


class NoteSource(Struct, frozen=True):
    path: Path
    scope: Scope
    kind: Kind = "instructions"


class Note(Struct, frozen=True, dict=True):
    path: Path
    scope: Scope
    data: bytes
    digest: str  # changes when the text does
    mtime: float
    kind: Kind = "instructions"

    @property
    def is_on_request(self) -> bool:
        """Whether an agent reads it only for one task, or when it is told to."""
        return self.kind in ON_REQUEST

    @cached_property
    def content(self) -> Decoded:
        """Decoded on demand: an audit has no use for the text of a note whose digest it knows."""
        return decode(self.data)

    @property
    def text(self) -> str:
        return self.content.text

    @cached_property
    def secrets(self) -> list[Secret]:
        return find_secrets(self.text)


def read_note(source: NoteSource) -> Note:
    """Raises FileNotFoundError if the note is gone, and UserError if it cannot be used."""
    return note_from(source, read_bytes(source.path, MAX_NOTE), source.path.stat().st_mtime)


def note_from(source: NoteSource, data: bytes, mtime: float) -> Note:
    version = digest(data) if data.isascii() else digest(_READING, data)
    if b"<<<<<<< " in data or (data.startswith(b"---") and _PATTERN_KEY.search(data)):
        version = digest("syntax", version)  # store format 4 had no claims for these
    if source.kind in ON_REQUEST:
        version = digest(source.kind, version)  # its claims are judged by its kind
    note = Note(source.path, source.scope, data, version, mtime, source.kind)
    if b"\0" in data and "\0" in note.text:
        raise UserError(f"{source.path} is not a text file.", hint="Save it as UTF-8 Markdown.")
    return note
