"""Whether each note ever reached a prompt."""

from collections.abc import Iterable, Sequence
from datetime import datetime

from msgspec import Struct

from observerd.extras.usage.sightings import Recogniser, Tally
from observerd.extras.usage.sources import Conversation, Window
from observerd.observer.transcripts.records import Load, Step
from signals.notes.index import INDEX
from signals.notes.note import Note


class NoteUse(Struct, frozen=True):
    file: str
    reached: bool | None  # None where the window cannot tell
    count: int
    inferred: int  # the part of `count` that no transcript records
    last: datetime | None
    edited_since: bool  # after the window's end


def uses(notes: Sequence[Note], talks: Iterable[Conversation], window: Window) -> list[NoteUse]:
    recogniser = Recogniser(notes)
    tallies = {str(note.path): Tally() for note in notes}
    for talk in talks:
        for event in talk.events:
            if isinstance(event, Step | Load):
                for file in recogniser.notes_in(event, talk.agent):
                    tallies[file].add(talk, event)
    return [_use(note, tallies[str(note.path)], window) for note in notes]


def _use(note: Note, seen: Tally, window: Window) -> NoteUse:
    # A memory topic comes only through a tool, which every transcript records.
    by_tool = note.scope == "shared" and note.path.name != INDEX
    can_tell = window.size if by_tool else window.recording
    return NoteUse(
        file=str(note.path),
        reached=bool(seen.count) if seen.count or can_tell else None,
        count=seen.count,
        inferred=seen.inferred,
        last=seen.last,
        edited_since=bool(window.end and note.mtime > window.end.timestamp() + 1),
    )
