"""Recognises notes and rules in what an agent was sent."""

import os
from collections.abc import Iterable, Mapping

from observerd.observer.transcripts.records import Load, Step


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


def shown_text(event: Step | Load) -> str:
    """A load, or a tool's output that may quote a note. What the agent wrote does not count."""
    if isinstance(event, Load):
        return event.content
    reads = event.role == "tool" and event.act != "edit" and not event.failed
    return event.text if reads and (".md" in event.target or "memor" in event.target) else ""


def shown_file(event: Step | Load) -> str | None:
    """The real path of the file that was loaded or read."""
    if isinstance(event, Load):
        path = event.file
    elif event.act == "read" and not event.failed:
        path = os.path.join(event.cwd, event.target)
    else:
        return None
    return os.path.realpath(path) if path and "\0" not in path else None
