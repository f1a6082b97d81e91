"""Recognises notes and rules in what an agent was sent."""

import os
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime

from observerd.extras.usage.inferring import Inferred
from observerd.extras.usage.sources import Conversation, moment
from observerd.observer.transcripts.records import Load, Step, epoch
from signals.loading.visible import visible_lines
from signals.notes.index import INDEX
from signals.notes.note import Note
from store.records import Agent

_PHRASES = 6
_SHORTEST = 12


class Tally:
    """In how many conversations something was seen, and when last."""

    def __init__(self) -> None:
        self._times: dict[str, float] = {}
        self._recorded: set[str] = set()

    def add(self, talk: Conversation, event: Step | Load) -> None:
        self._times[talk.transcript] = epoch(event.timestamp)
        if not isinstance(event, Inferred):
            self._recorded.add(talk.transcript)

    @property
    def count(self) -> int:
        return len(self._times)

    @property
    def inferred(self) -> int:
        return self.count - len(self._recorded)

    @property
    def last(self) -> datetime | None:
        return moment(max(self._times.values(), default=0))


class Finder:
    """Looks for many one-line phrases at once. Agents add a prefix to lines, and change nothing in them."""

    def __init__(self, phrases: Mapping[str, Iterable[str]]) -> None:
        self._by_word: dict[str, list[tuple[str, str]]] = {}
        self._seen: dict[int, frozenset[str]] = {}
        for name, own in phrases.items():
            for words in filter(None, map(str.split, own)):
                # The first and last words may touch other text; the inner ones stand free.
                key = max(words[1:-1], key=len, default="")
                self._by_word.setdefault(key, []).append((" ".join(words), name))

    def names_in(self, text: str) -> frozenset[str]:
        """Whose phrases are in the text. Each request repeats the last, so results are kept."""
        if (key := hash(text)) not in self._seen:
            words = text.split()
            flat = " ".join(words)
            likely = (pair for word in self._by_word.keys() & {"", *words} for pair in self._by_word[word])
            self._seen[key] = frozenset(name for phrase, name in likely if phrase in flat)
        return self._seen[key]


class Recogniser:
    def __init__(self, notes: Sequence[Note]) -> None:
        self._names = {str(note.path): note.path.name for note in notes}
        self._finder = Finder(_phrases(notes))

    def notes_in(self, event: Step | Load, agent: Agent) -> set[str]:
        """The notes that this event put before the agent."""
        file = _shown_file(event)
        # Codex records all its files as one, and a shell command names none for certain.
        is_certain = file and (agent != "codex" or isinstance(event, Inferred))
        quoted = set() if is_certain else set(self._finder.names_in(shown_text(event)))
        if isinstance(event, Step):  # `cat CLAUDE.md` does not show a copy that has another name
            quoted = {note for note in quoted if self._names[note] in event.target} or quoted
        return quoted | ({file} if file and file in self._names else set())


def shown_text(event: Step | Load) -> str:
    """A load, or a tool's output that may quote a note. What the agent wrote does not count."""
    if isinstance(event, Load):
        return event.content
    reads = event.role == "tool" and event.act != "edit" and not event.failed
    return event.text if reads and (".md" in event.target or "memor" in event.target) else ""


def _shown_file(event: Step | Load) -> str | None:
    """The real path of the file that was loaded or read."""
    if isinstance(event, Load):
        path = event.file
    elif event.act == "read" and not event.failed:
        path = os.path.join(event.cwd, event.target)
    else:
        return None
    return os.path.realpath(path) if path and "\0" not in path else None


def _phrases(notes: Sequence[Note]) -> dict[str, list[str]]:
    """A few lines from all over each note, and where possible lines that no other note has."""
    lines = {}
    for note in notes:
        stripped = (line.text.strip() for line in visible_lines(note.text))
        lines[str(note.path)] = list(dict.fromkeys(filter(None, stripped)))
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
