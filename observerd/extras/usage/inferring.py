"""Fills in what a conversation loaded at its start, where its transcript does not record that."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

from observerd.extras.usage.sources import Conversation, Event
from observerd.observer.transcripts.records import Load, Span, Step, epoch
from signals.git.command import GitError, git, text
from signals.git.locate import checkout_of
from signals.loading.records import AGENT_NAMES, Agent
from signals.loading.trace import trace
from signals.loading.tracer import real
from signals.notes.note import Note
from store.records import Project


class Inferred(Load, frozen=True):
    """A load by the agent's loading rules. Its content is the lines that had been written by then."""


class LoadModel:
    def __init__(self, project: Project, notes: Sequence[Note]) -> None:
        self._root, self._notes = Path(project.root), {note.path: note for note in notes}
        self._loaded, self._history = cache(self._trace), cache(_first_written)

    def completed(self, talk: Conversation) -> Conversation:
        return talk._replace(events=self._events(talk))

    def _events(self, talk: Conversation) -> Iterator[Event]:
        """An agent that records its loads has done so by the end of the first turn."""
        agent = next((name for name in AGENT_NAMES if name == talk.agent), None)
        first: Step | None = None
        is_settled = False
        for event in talk.events:
            if isinstance(event, Step):
                first = first or event
            elif isinstance(event, Load):
                is_settled |= not event.on_demand
            elif isinstance(event, Span) and not is_settled:
                is_settled = True
                if agent and first and not event.context.subagent:
                    yield from self._loads(agent, event.context.folder, first.timestamp)
            yield event
        if agent and first and not is_settled:  # its first turn is not over
            yield from self._loads(agent, first.cwd, first.timestamp)

    def _loads(self, agent: Agent, folder: str, started: str) -> Iterator[Inferred]:
        at = epoch(started)
        for note, lines in self._loaded(agent, folder):
            written = self._history(note.path)
            if min([note.mtime, *written.values()]) <= at:
                known = [line for line in lines if written.get(line.strip(), note.mtime) <= at]
                yield Inferred(str(note.path), "\n".join(known), started)

    def _trace(self, agent: Agent, folder: str) -> list[tuple[Note, list[str]]]:
        """A folder that is gone, such as an old worktree, is taken to have had the root's notes."""
        start = Path(folder) if folder and Path(folder).is_dir() else self._root
        return [
            (note, loaded.text.splitlines())
            for loaded in trace(start, agent, nearby=False).loaded
            if (note := self._notes.get(real(loaded.file)))
        ]


def _first_written(note: Path) -> dict[str, float]:
    """When each line first came into the note, as far as git knows."""
    top, found = checkout_of(note.parent), dict[str, float]()
    if top is None:
        return found
    with suppress(GitError):
        log = text(git(top, "log", "-p", "-U0", "--follow", "--format=%x00%at", "--", str(note)))
        for commit in reversed(log.split("\0")[1:]):
            date, *lines = commit.split("\n")
            for added in (line[1:].strip() for line in lines if line.startswith("+")):
                found.setdefault(added, float(date))
    return found
