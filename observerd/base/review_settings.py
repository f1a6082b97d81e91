"""The `[review]` settings."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

Destination = Literal["auto", "memory", "agents"]
# What the key `t` changes each one to, and its label.
NEXT_DESTINATION: dict[Destination, tuple[Destination, str]] = {
    "auto": ("agents", "to AGENTS.md"),
    "agents": ("memory", "to memory"),
    "memory": ("auto", "to each agent"),
}


class ReviewSettings(Struct, frozen=True, forbid_unknown_fields=True):
    marks: bool = True
    notify: bool = False
    snooze_days: Annotated[int, Meta(ge=1, le=365)] = 7
    add_to: Destination = "auto"
