"""What every agent's transcript is turned into. None of it is redacted yet."""

from datetime import UTC, datetime
from typing import Literal

from msgspec import Raw, Struct

from observerd.observer.transcripts.decoding import text_of
from store.records import Agent

# user: typed by the person. brief: a prompt from another agent or from the agent's own program.
Role = Literal["user", "brief", "assistant", "tool"]
Act = Literal["run", "read", "edit", "other"]

REFUSED = "The user refused this call."  # stands for its output


class Context(Struct, frozen=True, array_like=True):
    """What a reader must remember in order to begin in the middle of a file."""

    session: str = ""
    folder: str = ""  # where the session started
    cwd: str = ""
    headless: bool = False
    subagent: bool = False
    # For Codex alone:
    origin: str = ""  # the session that the history was first written in
    prompts: int = 0
    items: bool = False  # the rollout has a view of finished items, which the other records repeat


class Step(Struct, gc=False):
    """A message, or a tool call with its result."""

    role: Role
    key: str  # the same in every copy of the record
    timestamp: str
    body: str | Raw  # most tool output is never looked at, so it is decoded on demand
    opens: bool = False  # starts a turn, unlike a message typed in the middle of one
    tool: str = ""
    act: Act = "other"
    target: str = ""  # the command, path or query
    failed: bool = False
    cwd: str = ""
    line: int = 0

    @property
    def text(self) -> str:
        return self.body if isinstance(self.body, str) else text_of(self.body)

    @property
    def at(self) -> float:
        """0 if the record has no usable time."""
        return epoch(self.timestamp)


class Load(Struct, frozen=True):
    """A note that was put before the agent."""

    file: str
    content: str
    timestamp: str
    on_demand: bool = False


class Compaction(Struct):
    """Its summary may be filled in by the record that follows it."""

    trigger: str  # auto or manual; empty if the transcript does not say
    summary: str
    tokens_before: int | None
    timestamp: str
    tokens_after: int | None = None


class End(Struct, frozen=True):
    """The agent has finished its turn, or was stopped."""


class Skipped(Struct, frozen=True):
    """A line or record that could not be used. `kind` is our own wording, never the transcript's."""

    kind: str
    line: int = 0


Event = Step | Load | Compaction | End | Skipped


class Span(Struct, frozen=True, gc=False):
    """A finished turn: it holds the events since the last span."""

    id: str
    last: str
    steps: int
    continues: bool  # has no prompt: the rest of a turn that had seemed finished
    start: int
    stop: int
    line: int  # how many lines come before `start`
    before: Context  # at `start`
    context: Context  # at its prompt
    at: float


class Turn(Struct, frozen=True):
    id: str
    agent: Agent
    transcript: str
    context: Context
    at: float  # when it ended
    events: list[Step | Load | Compaction]  # in order; what came between two turns goes with the later

    @property
    def steps(self) -> list[Step]:
        return [event for event in self.events if isinstance(event, Step)]


def epoch(timestamp: str) -> float:
    try:
        moment = datetime.fromisoformat(timestamp)
        return max(0.0, (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp())
    except (ValueError, OverflowError):
        return 0.0
