"""Reads one transcript on from its cursor, after checking that what was read before is still there."""

import os
from collections.abc import Iterator
from contextlib import suppress

import msgspec
from msgspec import Struct

from observerd.observer.rules.notice import Noticed, Watcher
from observerd.observer.transcripts.assemble import Assembler, first_context
from observerd.observer.transcripts.decoding import MALFORMED
from observerd.observer.transcripts.records import Context, Load, Skipped, Span, Step
from observerd.observer.transcripts.source import Source, TooLong, TooManyValues, sampled
from signals.text.json_size import MAX_VALUES
from store.records import Agent, Problem

_CAUSES = {
    MALFORMED: "is not a JSON record",
    TooLong.kind: "is over the limit of 64 MB",
    TooManyValues.kind: f"is over the limit of {MAX_VALUES:,} JSON values",
}


class Cursor(Struct):
    """The start of the unfinished turn, which is read again until it ends: its text is never stored."""

    start: int = 0
    line: int = 0
    context: Context = Context()
    loaded: tuple[str, ...] = ()
    offset: int = 0  # how far reading came,
    lines: int = 0
    fingerprint: int = 0  # and a checksum of the bytes before that
    stamp: str = ""
    skipped: dict[str, int] = {}
    filter: str = ""  # the project settings under which turns were left out, if any were


def stamp_of(status: os.stat_result) -> str:
    # The change time tells of a rewrite that put the old size and modification time back.
    return f"{status.st_ino}:{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"


def load_cursor(saved: bytes | None) -> Cursor:
    with suppress(msgspec.DecodeError):
        return msgspec.json.decode(saved or b"{}", type=Cursor)
    return Cursor()


def damage(cursor: Cursor, source: Source) -> str | None:
    """Why the cursor no longer fits a plain file, if it does not."""
    if source.status.st_size < cursor.offset:
        return "truncated"
    return "rewritten" if source.fingerprint(cursor.offset) != cursor.fingerprint else None


class Tail:
    def __init__(self, path: str, agent: Agent, source: Source, saved: Cursor, filter: str) -> None:
        self.path, self.agent, self.source = path, agent, source
        self.problems: list[Problem] = []
        self.rewound = damage(saved, source) if source.plain else None
        stamp = stamp_of(source.status)
        # A checksum of samples cannot rule out an edit in place, but a file that has grown was appended to.
        touched = source.status.st_size == saved.offset and stamp != saved.stamp
        may_be_edited = touched and sampled(saved.offset)
        other_filter = saved.filter not in ("", filter)
        self.afresh = bool(self.rewound) or may_be_edited or other_filter or not source.plain
        self._reported = 0 if self.rewound else saved.lines
        self.cursor = Cursor(context=first_context(agent, path)) if self.afresh or not saved.start else saved
        if not self.afresh:
            self.cursor.skipped, self.cursor.lines = saved.skipped, saved.lines
        self.cursor.stamp = stamp
        self._assembler = Assembler(agent, self.cursor.context, self.cursor.start, self.cursor.line)
        self._watcher = Watcher(self.cursor.loaded)

    @property
    def due(self) -> float | None:
        return self._assembler.due

    @property
    def notes(self) -> dict[str, str]:
        return self._watcher.notes

    def turns(self) -> Iterator[tuple[Span, Noticed]]:
        watcher = self._watcher
        for event in self._assembler.events(self.source):
            if type(event) is Step:
                watcher.see(event)
            elif isinstance(event, Span):
                yield event, watcher.finish()
            elif isinstance(event, Load):
                watcher.load(event)
            elif isinstance(event, Skipped):
                self._skip(event)

    def _skip(self, skipped: Skipped) -> None:
        if skipped.line > self.cursor.lines:
            self.cursor.skipped[skipped.kind] = self.cursor.skipped.get(skipped.kind, 0) + 1
        if skipped.line > self._reported and skipped.kind in _CAUSES and len(self.problems) < 3:
            cause = _CAUSES[skipped.kind]
            message = f"Line {skipped.line} of the transcript {self.path} {cause}, and was skipped."
            hint = "Nothing need be done: the other lines were read."
            self.problems.append(Problem(self.path, message, hint))

    def mark(self) -> bytes:
        """The cursor now: at the last turn that `turns` gave, or at the end."""
        cursor, read = self.cursor, self._assembler
        cursor.start, cursor.line, cursor.context = read.start, read.line, read.before
        cursor.offset, cursor.lines = max(read.offset, read.start), max(read.lines, read.line, cursor.lines)
        cursor.fingerprint = self.source.fingerprint(cursor.offset) if self.source.plain else 0
        cursor.loaded = tuple(self.notes)
        return msgspec.json.encode(cursor)
