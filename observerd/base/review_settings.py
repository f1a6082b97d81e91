"""The `[review]` settings."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

Destination = Literal["memory", "agents"]


class ReviewSettings(Struct, frozen=True, forbid_unknown_fields=True):
    marks: bool = True
    notify: bool = False
    snooze_days: Annotated[int, Meta(ge=1, le=365)] = 7
    add_to: Destination = "memory"
