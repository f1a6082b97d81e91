"""What the hygiene rules read, and what they return."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from msgspec import Struct

from signals.claim_set import ClaimSet
from signals.loading.records import Trace
from signals.notes.index import INDEX
from signals.notes.note import Note
from store.records import Action, Claim, Evidence

PROSE = ("sentence", "item", "row", "description")
_MEMORY_FOLDER = re.compile(
    r"(?i)/\.?(?:memor(?:y|ies)|memory[-_]bank|agent-memory(?:-local)?)/(?:[^/]+/){0,2}[^/]+$"
)
_INSTRUCTIONS = ("CLAUDE.md", "CLAUDE.local.md", "AGENTS.md", "GEMINI.md")


class Fault(Struct, frozen=True, kw_only=True):
    """One thing that is wrong with a note. With an action it is also a proposal."""

    file: str
    subject: str
    message: str
    strength: float
    line: int = 1
    last_line: int | None = None
    claim: Claim | None = None  # what the action applies to; without one, the whole file
    action: Action | None = None
    fix: str | None = None
    evidence: tuple[Evidence, ...] = ()


class ProjectNotes(Struct, frozen=True, kw_only=True):
    """All the notes that agents read in one project, global ones included."""

    notes: Mapping[str, Note]  # by real path
    on_request: Mapping[str, Note]  # skills and the like, which only the rules on loading read
    claims: Mapping[str, Sequence[Claim]]  # by file, redacted
    traces: Sequence[Trace]  # each agent at the top of each checkout
    claim_sets: Sequence[ClaimSet]
    now: float

    def note_at(self, path: Path) -> Note | None:
        return self.notes.get(os.path.realpath(path))

    def claim_at(self, file: str, offset: int) -> Claim | None:
        return next((claim for claim in self.claims.get(file, ()) if claim.start <= offset < claim.end), None)

    def prose(self, file: str | None = None) -> Iterator[Claim]:
        """The claims that are written in words, not code."""
        for claims in self.claims.values() if file is None else [self.claims.get(file, ())]:
            yield from (claim for claim in claims if claim.kind in PROSE)

    def memories(self) -> Iterator[tuple[Note, list[Note]]]:
        """Each memory index, with the notes that it should list."""
        indexes = [note for note in self.notes.values() if note.path.name == INDEX and is_memory(note)]
        topics: dict[Path, list[Note]] = {index.path.parent: [] for index in indexes}
        for note in self.notes.values() if indexes else ():
            home = next((folder for folder in note.path.parents if folder in topics), None)
            if home and note.path.name != INDEX:
                topics[home].append(note)
        for index in indexes:
            yield index, topics[index.path.parent]


def is_memory(note: Note) -> bool:
    """Whether an agent wrote the note for itself, as opposed to an instruction file."""
    if note.scope == "shared":
        return True
    return bool(_MEMORY_FOLDER.search(note.path.as_posix())) and note.path.name not in _INSTRUCTIONS


def on_claim(
    claim: Claim,
    subject: str,
    message: str,
    strength: float,
    *,
    action: Action | None = None,
    evidence: tuple[Evidence, ...] = (),
) -> Fault:
    return Fault(
        file=claim.file or "",
        subject=subject,
        message=message,
        strength=strength,
        line=claim.line_start,
        last_line=claim.line_end,
        claim=claim,
        action=action,
        evidence=evidence,
    )


def excerpt(text: str, width: int = 80) -> str:
    flat = " ".join(text.split())
    return flat if len(flat) <= width else flat[: width - 1] + "…"
