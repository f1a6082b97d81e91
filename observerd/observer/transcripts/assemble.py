"""Groups a transcript's events into turns, keeping none of them in memory."""

import time
from collections.abc import Iterator

from observerd.observer.transcripts.reader import events_of
from observerd.observer.transcripts.records import Compaction, Context, End, Load, Skipped, Span, Step
from observerd.observer.transcripts.registry import FORMATS
from observerd.observer.transcripts.source import Source, TooLong
from store.records import Agent

# A turn that stops short, in a file that has been quiet this long, is over.
ABANDONED_SECONDS = 3600


def first_context(agent: Agent, path: str) -> Context:
    folder = FORMATS[agent].folder_of(path)
    return Context(folder=folder, cwd=folder)


class Assembler:
    """Reads on from the start of a turn.

    `start`, `line` and `before` always say where the unfinished turn begins, which is where to resume.
    """

    def __init__(self, agent: Agent, context: Context, start: int = 0, line: int = 0) -> None:
        self.start, self.line, self.before = start, line, context
        self.offset, self.lines = start, line  # how far reading has come
        self.due: float | None = None  # when the unfinished turn will count as finished, if nothing is added
        self._reader = FORMATS[agent].reader(context)
        self._first: Step | None = None
        self._last: Step | None = None
        self._context = context
        self._steps = 0
        self._answered = False

    def events(self, source: Source) -> Iterator[Step | Load | Compaction | Skipped | Span]:
        """Each turn's events, then its span. Events after the last span belong to an unfinished turn."""
        abandoned = source.status.st_mtime + ABANDONED_SECONDS
        reader, offset, number = self._reader, self.offset, self.lines
        for number, line in enumerate(source.lines(offset, ended=time.time() >= abandoned), self.lines + 1):
            if isinstance(line, TooLong):
                offset += line
                yield Skipped(line.kind, number)
                continue
            before = reader.context
            offset += len(line)
            for event in events_of(reader, line):
                if type(event) is Step:
                    if event.opens and self._answered:
                        yield self._finish(source, offset - len(line), number - 1, before)
                    event.line = number
                    self._take(event)
                    yield event
                elif isinstance(event, Skipped):
                    yield Skipped(event.kind, number)
                elif not isinstance(event, End):
                    yield event
                elif self._first:
                    yield self._finish(source, offset, number, reader.context)
        self.offset, self.lines = offset, number
        yield from self._settle(source, abandoned)

    def _take(self, step: Step) -> None:
        # Of several prompts with no answer between them, the last one names the turn.
        if step.opens or self._first is None:
            self._first, self._context = step, self._reader.context
        if step.role in ("assistant", "tool"):
            self._answered = True
        self._last = step
        self._steps += 1

    def _settle(self, source: Source, abandoned: float) -> Iterator[Span]:
        """No record marks the end of a session, so only silence can end its last turn."""
        if self._last and self._answered:
            self.due = abandoned
            if (patience := self._reader.patience) is not None:
                self.due = min(self._last.at or abandoned, source.status.st_mtime) + patience
            if patience == 0 or time.time() >= self.due:
                self.due = None
                yield self._finish(source, self.offset, self.lines, self._reader.context)
        if source.plain and self.offset < source.status.st_size and time.time() < abandoned:
            self.due = self.due or abandoned  # its last line may never get a line end

    def _finish(self, source: Source, stop: int, lines: int, after: Context) -> Span:
        first, last = self._first, self._last
        assert first is not None
        assert last is not None
        at = min(last.at or source.status.st_mtime, time.time())
        span = Span(
            first.key,
            last.key,
            self._steps,
            not first.opens,
            self.start,
            stop,
            self.line,
            self.before,
            self._context,
            at,
        )
        self.start, self.line, self.before = stop, lines, after
        self._first, self._last, self._steps, self._answered = None, None, 0, False
        return span
