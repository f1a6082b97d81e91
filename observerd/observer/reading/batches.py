"""Packs unread turns into calls, a conversation at a time. Only a very large turn is spread over several."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby

from observerd.observer.places import Places
from observerd.observer.reading import shortening
from observerd.observer.reading.excerpts import Excerpt, weight
from observerd.observer.reading.prompt import EARLIER_ROOM, TURNS_ROOM
from observerd.observer.reading.selecting import Selector
from observerd.observer.tail import damage, load_cursor
from observerd.observer.transcripts.history import steps_of, unreadable
from observerd.observer.transcripts.source import open_source
from store import transcripts, turns
from store.db import Store
from store.records import Problem
from store.turns import Unread

_HEADING = 30  # the room that the line before a turn takes
# Past the first size a turn is cut where a new subject starts; at the second, anywhere.
_LARGE, _TOO_LARGE = TURNS_ROOM // 4, TURNS_ROOM * 2 // 3


@dataclass
class Batch:
    excerpts: list[Excerpt] = field(default_factory=list)
    finished: dict[str, int] = field(default_factory=dict)  # turns that end in it, with their last position
    earlier: str = ""  # how the agent had ended, where the batch starts in the middle of a conversation
    size: int = 0
    full: bool = False


class _NotNow(Exception):
    """The file has changed since it was ingested, or the user has since excluded the folder."""


class _TurnReader:
    def __init__(self, db: Store, turn: Unread, places: Places) -> None:
        self.end = turn.progress
        self._db, self._turn, self._places = db, turn, places

    def excerpts(self) -> Iterator[Excerpt]:
        """Those that were read before too. Raises _NotNow or OSError."""
        turn, selector = self._turn, None
        with open_source(turn.path) as source:
            if source.plain and damage(load_cursor(transcripts.cursor(self._db, turn.path)), source):
                raise _NotNow
            for step, context in steps_of(turn, source):
                if not self._places.wanted(context, [step.cwd]):
                    raise _NotNow
                if selector is None:
                    home = self._places.home(context)
                    selector = Selector(turn, context.session, home.checkout if home else "")
                yield from selector.see(step)
        if selector:
            yield from selector.finish()
            self.end = max(self.end, selector.position)

    def passages(self) -> Iterator[list[Excerpt]]:
        """The unread excerpts, in runs that must each go into one call."""
        unread = (excerpt for excerpt in self.excerpts() if excerpt.position >= self._turn.progress)
        passage: list[Excerpt] = []
        size = 0
        for _, group in groupby(unread, key=lambda excerpt: excerpt.position):
            together = list(group)
            limit = _TOO_LARGE if together[0].follows else _LARGE
            if passage and size + _size(together) > limit:
                yield passage
                passage, size = [], 0
            passage += together
            size += _size(together)
        if passage:
            yield passage


def batches(db: Store, unread: Iterator[Unread], places: Places, problems: list[Problem]) -> Iterator[Batch]:
    """Only one batch is in memory at a time. A turn that cannot be read now stays unread."""
    batch = Batch()
    unusable: set[str] = set()
    for turn in unread:
        if turn.path in unusable:
            continue
        reader = _TurnReader(db, turn, places)
        try:
            for passage in reader.passages():
                size = _size(passage) + _HEADING
                if batch.excerpts and batch.size + size > TURNS_ROOM:
                    batch.full = True
                    yield batch
                    batch = Batch()
                if not batch.excerpts and not passage[0].position:
                    batch.earlier = _end_of_previous(db, turn, places)
                batch.size += size
                batch.excerpts += passage
        except _NotNow:
            continue
        except OSError as error:
            unusable.add(turn.path)
            if not isinstance(error, FileNotFoundError):
                problems.append(unreadable(turn.path, error))
        else:
            batch.finished[turn.id] = reader.end
    if batch.excerpts or batch.finished:
        yield batch


def _size(excerpts: list[Excerpt]) -> int:
    return sum(weight(excerpt.shown) for excerpt in excerpts)


def _end_of_previous(db: Store, turn: Unread, places: Places) -> str:
    """A correction means little without what it corrects. Only a turn that a model has read is used."""
    previous = turns.read_before(db, turn.id)
    if previous is None:
        return ""
    try:
        last = deque(_TurnReader(db, previous, places).excerpts(), maxlen=3)
    except _NotNow:
        return ""
    text = "\n".join(excerpt.shown for excerpt in last if excerpt.source != "user")
    while weight(text) > EARLIER_ROOM:
        text = shortening.ends(text, len(text) * 3 // 4)
    return text
