"""How often each conversation was compacted, and which notes did not come back."""

import itertools
from collections.abc import Iterable
from dataclasses import dataclass, field

from msgspec import Struct

from observerd.extras.usage.sizes import sizes_after
from observerd.extras.usage.sources import Conversation
from observerd.observer.transcripts.records import Compaction, Load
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
    read = [(talk, *_read(talk)) for talk in talks]
    # A fork or a resumed session copies compactions. Each belongs where it has a conversation before it.
    read.sort(key=lambda item: item[2])
    found, counted = [], set[tuple[str, int | None]]()
    for talk, boundaries, _ in read:
        kept = [each for each in boundaries if (each.at, each.tokens_before) not in counted]
        counted.update((each.at, each.tokens_before) for each in kept if each.at)
        if kept:
            sizes = ((boundary.tokens_before, boundary.tokens_after) for boundary in kept)
            changes = [after - before for before, after in sizes if before is not None and after is not None]
            change = sum(changes) if changes else None
            found.append(
                Compacted(talk.transcript, talk.agent, len(kept), len(kept) >= RUNAWAY, change, kept)
            )
    return sorted(found, key=lambda talk: -talk.count)


def _read(talk: Conversation) -> tuple[list[Boundary], bool]:
    """Its compactions, and whether it opens with one."""
    stretches, opens = [_Stretch()], False
    for position, event in enumerate(talk.events):
        if isinstance(event, Load):
            stretches[-1].loaded.add(event.file)
            stretches[-1].recorded |= not event.on_demand
        elif isinstance(event, Compaction):
            stretches.append(_Stretch(event))
            opens |= position == 0
    is_missing = any(each.opened_by and each.opened_by.tokens_after is None for each in stretches)
    sizes = sizes_after(talk.transcript) if is_missing else {}
    boundaries = [
        Boundary(
            at=opening.timestamp,
            trigger=opening.trigger,
            tokens_before=opening.tokens_before,
            tokens_after=opening.tokens_after or sizes.get(opening.timestamp),
            lost=sorted(before.loaded - after.loaded) if after.recorded else None,
        )
        for before, after in itertools.pairwise(stretches)
        if (opening := after.opened_by)
    ]
    return boundaries, opens
