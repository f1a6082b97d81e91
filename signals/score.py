"""The suspicion score, from 0 to 1. It orders the queue and bars no claim from it."""

from collections.abc import Sequence
from math import prod

from store.records import Level, Signal

CONFIRMED = 0.1  # what the claim names is there, and nothing else is known
NEUTRAL = 0.2  # the claim names nothing that a rule can measure

_BANDS: dict[Level | None, tuple[float, float]] = {
    "stale": (0.9, 1.0),
    "suspect": (0.6, 0.9),
    None: (0.2, 0.6),
}


def suspicion(signals: Sequence[Signal], checked: bool) -> float:
    """The worst level picks the band. Within it, the strongest signal of each rule counts as one chance."""
    for level, (low, high) in _BANDS.items():
        strongest: dict[str, float] = {}
        for signal in signals:
            if signal.level == level and signal.strength:
                strongest[signal.rule] = max(signal.strength, strongest.get(signal.rule, 0))
        if strongest:
            return round(low + (high - low) * (1 - prod(1 - chance for chance in strongest.values())), 4)
    return CONFIRMED if checked else NEUTRAL
