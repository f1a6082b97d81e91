"""The small, redacted parts of a turn that a model is shown, and the room that they take."""

import json
from collections.abc import Iterator
from dataclasses import dataclass

from store.findings import Source
from store.turns import Unread

MAX_EXCERPT = 4_000


@dataclass(slots=True)
class Trouble:
    """A failure and what followed it. The count grows while its turn is read."""

    failures: int = 1


@dataclass(frozen=True, slots=True)
class Excerpt:
    turn: Unread
    position: int  # in the turn
    source: Source
    label: str
    text: str
    line: int
    session: str
    follows: bool = False  # it answers what came before, and belongs in the same call
    trouble: Trouble | None = None

    @property
    def shown(self) -> str:
        # The indent stops any text from posing as the user's next message.
        return f"[{self.label}] " + "\n ".join(line for line in self.text.splitlines() if line.strip())


def weight(text: str) -> int:
    """Its size in an ASCII request, where characters that take more tokens also take more room."""
    return len(json.dumps(text)) + 2 * text.count("\n") + 3 * text.count("<")


def split(text: str) -> Iterator[str]:
    """Cut at a line end, a sentence end or a space, where there is one."""
    start = 0
    while start < len(text):
        part = text[start : start + MAX_EXCERPT]
        while weight(part) > MAX_EXCERPT:
            part = part[: len(part) * 3 // 4]
        if start + len(part) < len(text):
            cuts = (part.rfind(gap, len(part) // 2) + len(gap) for gap in ("\n", ". ", " "))
            part = part[: next((cut for cut in cuts if cut > 2), len(part))]
        start += len(part)
        yield part
