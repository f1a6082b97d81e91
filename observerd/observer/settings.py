"""The `[observer]` settings."""

from msgspec import Struct


class ObserverSettings(Struct, frozen=True, forbid_unknown_fields=True):
    read_headless: bool = False
