"""How often each conversation was compacted, and which notes did not come back."""

import itertools
from collections.abc import Iterable
from dataclasses import dataclass, field

from msgspec import Struct

from observerd.health.usage.sources import Conversation
from observerd.transcripts.records import Compaction, Load
from store.records import Agent

RUNAWAY = 20


class Boundary(Struct, frozen=True):
    at: str
    trigger: str
    tokens_before: int | None
    tokens_after: int | None
    lost: list[str] | None  # loaded before and not after; None where the transcript does not say


class Compacted(Struct, frozen=True):
    transcript: str
    agent: Agent
    count: int
    runaway: bool
    token_change: int | None  # over the compactions that record both sizes
    compactions: list[Boundary]


@dataclass
class _Stretch:
    """The part of a conversation between two compactions."""

    opened_by: Compaction | None = None
    loaded: set[str] = field(default_factory=set)
    recorded: bool = False  # it says what was loaded at its start


def compacted(talks: Iterable[Conversation]) -> list[Compacted]:
    """The conversations that were compacted, most often first."""
    found = []
    counted: set[tuple[str, str]] = set()
    for talk in talks:
        stretches = [_Stretch()]
        for position, event in enumerate(talk.events):
            if isinstance(event, Load):
                stretches[-1].loaded.add(event.file)
                stretches[-1].recorded |= not event.on_demand
            # A fork opens with a copy of its origin's last compaction.
            elif isinstance(event, Compaction) and (position or (event.timestamp, talk.agent) not in counted):
                counted.add((event.timestamp, talk.agent))
                stretches.append(_Stretch(event))
        if boundaries := _boundaries(stretches):
            changes = [
                b.tokens_after - b.tokens_before
                for b in boundaries
                if b.tokens_after is not None and b.tokens_before is not None
            ]
            count, change = len(boundaries), sum(changes) if changes else None
            found.append(Compacted(talk.transcript, talk.agent, count, count >= RUNAWAY, change, boundaries))
    return sorted(found, key=lambda talk: -talk.count)


def _boundaries(stretches: list[_Stretch]) -> list[Boundary]:
    return [
        Boundary(
            at=event.timestamp,
            trigger=event.trigger,
            tokens_before=event.tokens_before,
            tokens_after=event.tokens_after,
            lost=sorted(before.loaded - after.loaded) if after.recorded else None,
        )
        for before, after in itertools.pairwise(stretches)
        if (event := after.opened_by)
    ]
