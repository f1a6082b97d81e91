"""Lays a turn out for a model as small, redacted excerpts."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass

from observerd.observer.transcripts.records import Step
from signals.secrets import redact
from signals.secrets.files import redact_output
from store.findings import Source
from store.turns import Unread

MAX_EXCERPT = 4_000
# How much of a tool's output is shown, from its two ends. Messages are never shortened.
_SHOWN_FAILED, _SHOWN_RUN, _SHOWN_OTHER = 1_200, 400, 1_000
_SHOWN_TARGET = 300
_COLOUR = re.compile(r"\x1b\[[\d;]{0,20}[A-Za-z]")


@dataclass(frozen=True, slots=True)
class Excerpt:
    turn: Unread
    index: int
    source: Source
    label: str
    text: str
    line: int
    session: str

    @property
    def shown(self) -> str:
        # The indent stops any text from posing as the user's next message.
        return f"[{self.label}] " + "\n ".join(self.text.splitlines())


def weight(text: str) -> int:
    """Its size in an ASCII request, where characters that take more tokens also take more room."""
    return len(json.dumps(text)) + 2 * text.count("\n") + 3 * text.count("<")


def excerpts_of(turn: Unread, first: int, step: Step, session: str, checkout: str) -> Iterator[Excerpt]:
    """A step always gives the same excerpts, so a count of them is a position in its turn."""
    source, label, text = _laid_out(step, checkout)
    for index, part in enumerate(_split(text), first):
        yield Excerpt(turn, index, source, label, part, step.line, session)


def _laid_out(step: Step, checkout: str) -> tuple[Source, str, str]:
    if step.role != "tool":
        speaker = "prompt from a program or another agent" if step.role == "brief" else step.role
        return "user" if step.role == "user" else "assistant", speaker, redact(step.text).strip()
    target = _clipped(_relative(redact(_COLOUR.sub("", step.target)), checkout), _SHOWN_TARGET)
    label = {"run": "ran", "read": "read", "edit": "edited"}.get(step.act, "tool")
    if step.act == "other":
        target = f"{redact(step.tool[:100])} {target}"
    if step.failed:
        return "tool", f"{label}, FAILED", f"{target}\n{_clipped(_output(step, checkout), _SHOWN_FAILED)}"
    if step.act in ("read", "edit"):  # the repository has the content
        return "tool", label, target
    shown = _SHOWN_RUN if step.act == "run" or step.tool in ("Glob", "Grep") else _SHOWN_OTHER
    return "tool", label, f"{target}\n{_clipped(_output(step, checkout), shown)}".strip()


def _output(step: Step, checkout: str) -> str:
    # Redact before anything is cut: half a secret is no longer recognised.
    plain = _COLOUR.sub("", step.text)
    return _relative(redact_output(step.target, plain, is_command=step.act == "run"), checkout)


def _relative(text: str, checkout: str) -> str:
    text = text.strip()
    return text.replace(f"{checkout}/", "") if len(checkout) > 1 else text


def _clipped(text: str, limit: int) -> str:
    return text if len(text) <= limit + 20 else f"{text[: limit // 2]} […] {text[-limit // 2 :]}"


def _split(text: str) -> Iterator[str]:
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
