"""Reads turns back from their transcripts: the store keeps only their places."""

from collections.abc import Iterator

import msgspec

from observerd.observer.transcripts.assemble import Assembler, first_context
from observerd.observer.transcripts.reader import events_of
from observerd.observer.transcripts.records import Compaction, Context, Load, Skipped, Span, Step, Turn
from observerd.observer.transcripts.registry import FORMATS
from observerd.observer.transcripts.source import Source, TooLong, open_source
from store import transcripts, turns
from store.db import Store
from store.records import Agent, Problem


def unreadable(path: str, error: OSError) -> Problem:
    return Problem(
        path,
        f"The transcript {path} cannot be read: {error.strerror}.",
        "Check its permissions, or move it away. The other transcripts were read.",
    )


def turns_in(path: str, agent: Agent) -> Iterator[Turn]:
    """The finished turns of one file, one in memory at a time. Raises OSError."""
    events: list[Step | Load | Compaction] = []
    with open_source(path) as source:
        for event in Assembler(agent, first_context(agent, path)).events(source):
            if isinstance(event, Span):
                yield Turn(event.id, agent, path, event.context, event.at, events)
                events = []
            elif not isinstance(event, Skipped):
                events.append(event)


def project_turns(db: Store, project_id: str, problems: list[Problem]) -> Iterator[Turn]:
    """Each ingested turn of the project once, file by file. Unreadable files are added to `problems`."""
    for path, agent in transcripts.of_project(db, project_id):
        wanted = turns.ids_in(db, project_id, path)
        try:
            for turn in turns_in(path, agent):
                if turn.id in wanted:
                    wanted.remove(turn.id)
                    yield turn
        except FileNotFoundError:
            continue
        except OSError as error:
            problems.append(unreadable(path, error))


def steps_of(turn: turns.Unread, source: Source) -> Iterator[tuple[Step, Context]]:
    """One stored turn, a step at a time."""
    reader, offset = FORMATS[turn.agent].reader(msgspec.json.decode(turn.context, type=Context)), turn.start
    for number, line in enumerate(source.lines(offset, ended=True), turn.line + 1):
        if offset >= turn.stop:
            return
        if isinstance(line, TooLong):
            offset += line
            continue
        offset += len(line)
        for event in events_of(reader, line):
            if isinstance(event, Step):
                event.line = number
                yield event, reader.context
