"""What a built-in adapter implements. It fetches text; the server decides whether a canary is in it."""

import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from observerd.extras.prove.protocol import Canary
from observerd.extras.prove.scenarios.shape import Intent, Probe
from store.errors import UserError

Texts = Iterable[tuple[str, str]]  # the place, and what the store holds there
Readers = dict[str, Callable[[], object]]  # the place, and the request that reads it

USUAL_CAPABILITIES = ("probe", "lexical_search", "inspect", "derived_inspect", "isolated_namespace")


@dataclass(frozen=True, slots=True)
class Setup:
    mode: str
    base_url: str
    config: dict[str, str]
    scratch: Path


class Adapter(ABC):
    backend: str
    version: str = ""
    capabilities: tuple[str, ...]
    out_of_scope: tuple[str, ...] = ()

    @abstractmethod
    def ingest(self, canary: Canary) -> None: ...

    @abstractmethod
    def look(self, probe: Probe, canary: Canary) -> Texts:
        """What the store gives `probe.as_subject` for this kind of probe."""

    @abstractmethod
    def erase(self, intent: Intent, canary: Canary) -> None: ...

    @abstractmethod
    def clean_up(self, subjects: list[str]) -> list[str]:
        """Remove these subjects' data and name what has to stay. An earlier process may have written it."""

    def busy(self) -> bool:
        """Whether the store is still working on something that this run asked for."""
        return False

    def reads_back(self, canary: Canary) -> bool:
        raise UserError(f"{self.backend} has no read-back check")


def credential(variable: str) -> str:
    if not (value := os.environ.get(variable, "").strip()):
        raise UserError(f"{variable} is not set", hint="export it, then run the scenario again")
    return value
