"""Which adapters are ready to run, and what the others need. No store is contacted, and no key is shown."""

import os
from collections.abc import Iterator

from msgspec import Struct

from observerd.extras.prove.adapters.registry import ADAPTERS, Entry
from observerd.extras.prove.launch import addresses
from observerd.extras.prove.network import require_loopback
from observerd.extras.prove.scenarios.shape import AdapterChoice
from signals.secrets import redact
from store.errors import UserError


class Readiness(Struct, frozen=True):
    adapter: str
    mode: str
    ready: bool
    needs: list[str]
    server: str  # that a run would talk to, if any
    allow_network: bool  # whether a run must be given that flag


def examine() -> Iterator[Readiness]:
    for name, entry in ADAPTERS.items():
        for mode in entry.modes:
            choice = AdapterChoice(name, mode)
            needs = list(_needs(entry, choice))
            yield Readiness(name, mode, not needs, needs, redact(entry.base_url(choice)), _is_remote(choice))


def _needs(entry: Entry, choice: AdapterChoice) -> Iterator[str]:
    if entry.needs_client(choice) and not entry.installed:
        yield f"the Python package {entry.package} (the `{choice.name}` extra)"
    if choice.mode in entry.keyed and not os.environ.get(entry.key_variable, "").strip():
        yield f"a key in {entry.key_variable}"


def _is_remote(choice: AdapterChoice) -> bool:
    try:
        require_loopback(addresses(choice, built_in=True))
    except UserError:
        return True
    return False
