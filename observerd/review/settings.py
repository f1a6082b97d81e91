"""The `[review]` settings."""

from msgspec import Struct


class ReviewSettings(Struct, frozen=True, forbid_unknown_fields=True):
    marks: bool = True
    notify: bool = False
