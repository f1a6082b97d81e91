"""Packs unread turns into calls: several small turns in one, a large turn over several."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from observerd.observer.places import Places
from observerd.observer.reading.excerpts import Excerpt, excerpts_of, weight
from observerd.observer.reading.prompt import TURNS_ROOM
from observerd.observer.tail import damage, load_cursor
from observerd.observer.transcripts.history import steps_of, unreadable
from observerd.observer.transcripts.source import open_source
from store import transcripts
from store.db import Store
from store.records import Problem
from store.turns import Unread

_HEADING = 45  # the room that the line before a turn takes


@dataclass
class Batch:
    excerpts: list[Excerpt] = field(default_factory=list)
    finished: dict[str, int] = field(default_factory=dict)  # turns that end in it, and their excerpt counts
    size: int = 0
    full: bool = False


def batches(db: Store, unread: Iterator[Unread], places: Places, problems: list[Problem]) -> Iterator[Batch]:
    """Only one batch is in memory at a time. A turn that cannot be read now stays unread."""
    batch = Batch()
    unusable: set[str] = set()
    for turn in unread:
        if turn.path in unusable:
            continue
        count = turn.progress
        try:
            for excerpt in _excerpts(db, turn, places):
                size = weight(excerpt.shown)
                if batch.size + size + _HEADING > TURNS_ROOM:
                    batch.full = True
                    yield batch
                    batch = Batch()
                if not batch.excerpts or batch.excerpts[-1].turn is not turn:
                    batch.size += _HEADING
                batch.size += size
                batch.excerpts.append(excerpt)
                count = excerpt.index + 1
        except _NotNow:
            continue
        except OSError as error:
            unusable.add(turn.path)
            if not isinstance(error, FileNotFoundError):
                problems.append(unreadable(turn.path, error))
        else:
            batch.finished[turn.id] = count
    if batch.excerpts or batch.finished:
        yield batch


class _NotNow(Exception):
    """The file has changed since it was ingested, or the user has since excluded the folder."""


def _excerpts(db: Store, turn: Unread, places: Places) -> Iterator[Excerpt]:
    with open_source(turn.path) as source:
        if source.plain and damage(load_cursor(transcripts.cursor(db, turn.path)), source):
            raise _NotNow
        checkout = None
        index = 0
        for step, context in steps_of(turn, source):
            if not places.wanted(context, [step.cwd]):
                raise _NotNow
            if checkout is None:
                checkout = home.checkout if (home := places.home(context)) else ""
            for excerpt in excerpts_of(turn, index, step, context.session, checkout):
                index += 1
                if excerpt.index >= turn.progress:
                    yield excerpt
