"""Asks the same question several times, and counts the answers."""

import contextlib
from collections import Counter
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from typing import Generic, TypeVar

from adjudicator.errors import BadReply

T = TypeVar("T")
Choice = TypeVar("Choice", bound=Hashable)


@dataclass(frozen=True)
class Tally(Generic[Choice]):
    winner: Choice | None  # None: too few valid votes, or no majority
    agreeing: int  # votes for the commonest choice
    valid: int


def collect(ask: Callable[[int], T], votes: int) -> list[T]:
    """Call `ask(0)`, `ask(1)`... A bad reply is a spoilt vote; OverBudget and Unavailable pass through."""
    ballots = []
    for number in range(votes):
        with contextlib.suppress(BadReply):
            ballots.append(ask(number))
    return ballots


def tally(choices: Iterable[Choice], min_valid: int) -> Tally[Choice]:
    """A choice wins with more than half of the valid votes, given at least `min_valid` of them."""
    counts = Counter(choices)
    if not counts:
        return Tally(None, 0, 0)
    [(leader, agreeing)] = counts.most_common(1)
    valid = counts.total()
    return Tally(leader if valid >= min_valid and 2 * agreeing > valid else None, agreeing, valid)
