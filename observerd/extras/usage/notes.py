"""Whether each note ever reached a prompt."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime

from msgspec import Struct

from observerd.extras.usage.sightings import Finder, Sightings, shown_file, shown_text
from observerd.extras.usage.sources import Conversation, Window
from observerd.observer.transcripts.records import Load, Step, epoch
from signals.loading.visible import visible_lines
from signals.notes.index import INDEX
from signals.notes.note import Note

_PHRASES = 6
_SHORTEST = 12


class NoteUse(Struct, frozen=True):
    file: str
    reached: bool | None  # None where the window cannot tell
    count: int
    last: datetime | None
    edited_since: bool  # after the window's end


def in_conversations(notes: Sequence[Note], talks: Iterable[Conversation], window: Window) -> list[NoteUse]:
    finder = Finder(_phrases(notes))

    def sightings() -> Iterator[dict[str, float]]:
        for talk in talks:
            seen = {}
            for event in talk.events:
                if isinstance(event, Step | Load):
                    file = shown_file(event)
                    # Codex records all its files as one, and a shell command names none for certain.
                    quoted = finder.names_in(shown_text(event)) if not file or talk.agent == "codex" else ()
                    for name in (*quoted, *([file] if file else ())):
                        seen[name] = epoch(event.timestamp)
            yield seen

    return _uses(notes, sightings(), window)


def in_requests(
    notes: Sequence[Note], bodies: Iterable[tuple[float, list[str]]], window: Window
) -> list[NoteUse]:
    finder = Finder(_phrases(notes))
    sightings = ({name: at for text in texts for name in finder.names_in(text)} for at, texts in bodies)
    return _uses(notes, sightings, window)


def _uses(notes: Sequence[Note], sightings: Iterable[dict[str, float]], window: Window) -> list[NoteUse]:
    tally = {str(note.path): Sightings() for note in notes}
    for seen in sightings:
        for file in seen.keys() & tally.keys():
            tally[file].add(seen[file])
    return [_use(note, tally[str(note.path)], window) for note in notes]


def _use(note: Note, seen: Sightings, window: Window) -> NoteUse:
    # A memory topic comes only through a tool, which every transcript records.
    by_tool = note.scope == "shared" and note.path.name != INDEX
    can_tell = window.size if by_tool else window.recording
    return NoteUse(
        file=str(note.path),
        reached=True if seen.count else False if can_tell else None,
        count=seen.count,
        last=seen.last,
        edited_since=bool(window.end and note.mtime > window.end.timestamp() + 1),
    )


def _phrases(notes: Sequence[Note]) -> dict[str, list[str]]:
    """A few lines from all over each note, and where possible lines that no other note has."""
    lines = {
        str(note.path): list(
            dict.fromkeys(line.text.strip() for line in visible_lines(note.text) if line.text.strip())
        )
        for note in notes
    }
    holders = Counter(line for own in lines.values() for line in own)
    indexes = "\n".join(note.text for note in notes if note.path.name == INDEX)
    chosen = {}
    for file, own in lines.items():
        long = [line for line in own if len(line) >= _SHORTEST and not line.startswith("#")]
        # An index line often repeats the first words of its note.
        unique = [
            line for line in long if holders[line] == 1 and (file.endswith(INDEX) or line not in indexes)
        ]
        best = unique or long or sorted(own, key=len)[-1:]
        chosen[file] = best[:: max(len(best) // _PHRASES, 1)]
    return chosen
