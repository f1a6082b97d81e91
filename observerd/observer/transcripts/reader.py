"""The interface behind which each agent's format lies."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple, Protocol

from observerd.observer.transcripts.decoding import MALFORMED, Unusable, records_in
from observerd.observer.transcripts.records import Context, Event, Skipped

# Calls that await their result. A bound, because a result may never come.
MAX_OPEN_CALLS = 1_000


class Reader(Protocol):
    context: Context
    # If the last record may have ended the turn without saying so: the seconds of silence that settle it
    patience: float | None

    def read(self, line: bytes) -> Sequence[Event]:
        """What one line adds. Raises Unusable."""


class Format(NamedTuple):
    """All that the rest of observerd knows of an agent's transcripts."""

    title: str
    roots: Callable[[], list[Path]]  # the folders that hold them, at some depth
    names_one: Callable[[str], bool]  # of a path below a root
    reader: Callable[[Context], Reader]
    folder_of: Callable[[str], str] = lambda path: ""  # where a session started, if no record says


def events_of(reader: Reader, line: bytes) -> Sequence[Event]:
    try:
        return reader.read(line)
    except Unusable as fault:
        return _salvaged(reader, line, fault)


def _salvaged(reader: Reader, line: bytes, fault: Unusable) -> list[Event]:
    """What a refused line still gives: after a lost line end or a torn write, the next record shares it."""
    if not line.strip(b" \t\r\n\xef\xbb\xbf"):
        return []
    records, whole = records_in(line) if fault.args[0] == MALFORMED else ([], False)
    events: list[Event] = [] if whole else [Skipped(fault.args[0])]
    for record in records:
        try:
            events += reader.read(record)
        except Unusable as other:
            events.append(Skipped(other.args[0]))
    return events
