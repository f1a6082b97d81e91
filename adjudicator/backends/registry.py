"""Finds a back end by its name in `settings.Service`. Only the one in use is ever imported."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from adjudicator.backends.base import Backend


def find(name: str) -> "type[Backend]":
    """The back end `some-name` is the class `Client` of some_name.py, in this folder."""
    client: type[Backend] = import_module(f"{__package__}.{name.replace('-', '_')}").Client
    return client
