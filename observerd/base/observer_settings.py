"""The `[observer]` settings."""

from typing import Annotated

from msgspec import Meta, Struct


class ObserverSettings(Struct, frozen=True, forbid_unknown_fields=True):
    read_headless: bool = False
    propose_additions: bool = True
    small_calls_per_hour: Annotated[int, Meta(ge=0, le=1_000)] = 3
