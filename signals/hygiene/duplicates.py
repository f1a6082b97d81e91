"""Notes and statements that one agent is given twice."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from signals.hygiene.directives import is_directive, is_emphatic
from signals.hygiene.project_notes import Fault, ProjectNotes, excerpt, is_memory, on_claim
from signals.hygiene.similar import copies, words_of
from signals.notes.front_matter import body_start
from signals.notes.index import INDEX
from signals.notes.markup import without_comments
from signals.notes.note import Note
from store.records import Claim, Evidence

SAME_NOTE = 0.7
SAME_CLAIM = 0.8
_MIN_NOTE_WORDS = 5
_MIN_CLAIM_WORDS = 8
_MIN_RULE_WORDS = 5
_MIN_REPEATS = 3
_CODE_OR_LINK = re.compile(r"`[^`]*`|\]\([^()]*\)")


def near_duplicate(project_notes: ProjectNotes) -> Iterator[Fault]:
    """Only what one agent reads is compared: an AGENTS.md that mirrors CLAUDE.md is no fault."""
    topics = [note for note in project_notes.notes.values() if note.path.name != INDEX and is_memory(note)]
    repeated = set()
    for folder in dict.fromkeys(_memory_of(note) for note in topics):
        for fault in _repeated_notes([note for note in topics if _memory_of(note) == folder]):
            repeated.add(fault.file)
            yield fault
    own = [str(note.path) for note in topics if note.scope == "shared" and str(note.path) not in repeated]
    groups = []
    for found in project_notes.traces:
        loaded = [str(note.path) for item in found.loaded if (note := project_notes.note_at(item.file))]
        groups.append((*loaded, *(own if found.agent == "claude" else ())))
    compared = {file for group in groups for file in group} | repeated
    groups += [(file,) for file in project_notes.notes if file not in compared]
    for group in dict.fromkeys(groups):
        faults = list(_repeated_claims(project_notes, group))
        by_file = Counter(fault.file for fault in faults)
        # An instruction file may repeat a line or two for emphasis. Memory repeats itself by mistake.
        for fault in faults:
            if by_file[fault.file] >= _MIN_REPEATS or is_memory(project_notes.notes[fault.file]):
                yield fault


def _memory_of(note: Note) -> Path:
    return next((folder for folder in note.path.parents if folder.name == "memory"), note.path.parent)


def _repeated_notes(notes: Sequence[Note]) -> Iterator[Fault]:
    bodies = {note.path: without_comments(note.text[body_start(note.text) :]) for note in notes}
    sizes = {path: len(set(words_of(body))) for path, body in bodies.items()}
    fullest_first = sorted((p for p in bodies if sizes[p] >= _MIN_NOTE_WORDS), key=lambda p: (-sizes[p], p))
    for position, copy in copies([bodies[path] for path in fullest_first], SAME_NOTE).items():
        path, original = fullest_first[position], fullest_first[copy.original]
        advice = "It adds nothing." if copy.adds_nothing else "Merge them before they drift apart."
        yield Fault(
            file=str(path),
            subject=original.name,
            message=f"{path.name} repeats {original.name}: {copy.likeness}. {advice}",
            strength=0.4,
            action="supersede" if copy.adds_nothing else None,
            evidence=(Evidence(str(original)),),
        )


def _repeated_claims(project_notes: ProjectNotes, files: Sequence[str]) -> Iterator[Fault]:
    claims = [claim for file in files for claim in project_notes.prose(file) if _stands_alone(claim)]
    for position, copy in copies([claim.text for claim in claims], SAME_CLAIM).items():
        claim, original = claims[position], claims[copy.original]
        file, other = Path(claim.file or ""), Path(original.file or "")
        note, other_note = project_notes.notes[str(file)], project_notes.notes[str(other)]
        if (note.scope, other_note.scope) == ("checkout", "global"):
            continue  # the project's other users do not have this user's own notes
        if file == other and claim.context != original.context and not is_emphatic(claim.text):
            continue  # parallel sections say the same of different things
        are_memories = is_memory(note) and is_memory(other_note)
        if file != other and (other.name == INDEX or are_memories):
            continue  # an index sums its notes up, and each of them is read alone
        place = f"line {original.line_start}" + ("" if file == other else f" of {other.name}")
        yield on_claim(
            claim,
            excerpt(claim.text, 60),
            f"This repeats {place}: {copy.likeness}.",
            0.3,
            action="supersede" if copy.adds_nothing else None,
            evidence=(Evidence(str(other), original.line_start, excerpt(original.text, 200)),),
        )


def _stands_alone(claim: Claim) -> bool:
    if claim.kind not in ("item", "sentence") or claim.text.rstrip("*").endswith((":", "：")):
        return False
    size = len(words_of(_CODE_OR_LINK.sub("x", claim.text)))
    return size >= _MIN_CLAIM_WORDS or (size >= _MIN_RULE_WORDS and is_directive(claim.text))
