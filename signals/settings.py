"""The `[rules]` settings."""

from typing import Literal

from msgspec import Struct


class RuleSettings(Struct, frozen=True, forbid_unknown_fields=True):
    levels: dict[str, Literal["off", "on", "suspect"]] = {}  # by rule name; "suspect" caps its level
