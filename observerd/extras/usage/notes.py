"""Whether each note ever reached a prompt."""

from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import datetime

from msgspec import Struct

from observerd.extras.usage.sightings import Finder, shown_file, shown_text
from observerd.extras.usage.sources import Conversation, Window, moment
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


def uses(notes: Sequence[Note], talks: Iterable[Conversation], window: Window) -> list[NoteUse]:
    finder = Finder(_phrases(notes))
    times: dict[str, list[float]] = {str(note.path): [] for note in notes}  # one for each conversation
    for talk in talks:
        seen = {}
        for event in talk.events:
            if isinstance(event, Step | Load):
                file = shown_file(event)
                # Codex records all its files as one, and a shell command names none for certain.
                quoted = finder.names_in(shown_text(event)) if not file or talk.agent == "codex" else ()
                for name in (*quoted, file or ""):
                    seen[name] = epoch(event.timestamp)
        for name in seen.keys() & times.keys():
            times[name].append(seen[name])
    return [_use(note, times[str(note.path)], window) for note in notes]


def _use(note: Note, times: list[float], window: Window) -> NoteUse:
    # A memory topic comes only through a tool, which every transcript records.
    by_tool = note.scope == "shared" and note.path.name != INDEX
    can_tell = window.size if by_tool else window.recording
    return NoteUse(
        file=str(note.path),
        reached=bool(times) if times or can_tell else None,
        count=len(times),
        last=moment(max(times, default=0)),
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
