"""What a trace is made of."""

from pathlib import Path
from typing import Literal

from msgspec import Struct

from store.records import Problem

Agent = Literal["claude", "codex", "gemini"]
AGENT_NAMES: dict[Agent, str] = {"claude": "Claude Code", "codex": "Codex", "gemini": "Gemini CLI"}
Kind = Literal["user", "project", "local", "rule", "import", "memory"]
ListedKind = Literal["skill", "subagent", "command"]
CHARACTERS_PER_TOKEN = 2.5  # of current Claude models; most others fit more


class Line(Struct, frozen=True):
    number: int  # in the file
    text: str  # with its line end


class Cap(Struct, frozen=True):
    """How much of a limit a file needs. For a shared limit, `used` includes what was taken `before` it."""

    used: int
    limit: int
    unit: Literal["lines", "characters", "bytes"]
    before: int = 0

    @property
    def share(self) -> float:
        return self.used / max(self.limit, 1)

    def __str__(self) -> str:
        shared = f" ({self.before:,} for the files above it)" if self.before else ""
        return f"{self.used:,} of {self.limit:,} {self.unit}{shared}"


class Cut(Struct, frozen=True):
    """A text after a cap: what is sent, and the lines that are lost in whole or in part."""

    text: str
    lost: tuple[Line, ...] = ()
    cap: Cap | None = None


class Loaded(Struct, frozen=True, kw_only=True):
    file: Path  # as the agent names it: it may be a symbolic link
    kind: Kind
    text: str  # as the agent gets it
    lost: tuple[Line, ...] = ()
    cap: Cap | None = None
    imported_by: Path | None = None
    garbled: bool = False  # saved as UTF-16 or UTF-32, which the agent reads as if it were UTF-8

    @property
    def truncated(self) -> bool:
        return bool(self.lost)

    @property
    def lines(self) -> int:
        return len(self.text.splitlines())

    @property
    def tokens(self) -> int:
        return round(len(self.text) / CHARACTERS_PER_TOKEN)


class Listed(Struct, frozen=True):
    """A file of which the name and the description are sent at the start, and the body when it is used."""

    file: Path
    kind: ListedKind
    name: str
    description: str

    @property
    def tokens(self) -> int:
        return round(len(f"- {self.name}: {self.description}") / CHARACTERS_PER_TOKEN)


class Unloaded(Struct, frozen=True):
    """A file that is not sent at the start."""

    file: Path
    reason: str


class Trace(Struct):
    agent: Agent
    folder: Path
    loaded: list[Loaded] = []  # in the order sent
    listed: list[Listed] = []
    on_demand: list[Unloaded] = []
    not_loaded: list[Unloaded] = []
    problems: list[Problem] = []

    @property
    def tokens(self) -> int:
        return sum(sent.tokens for sent in self.loaded) + sum(sent.tokens for sent in self.listed)
