"""Each imperative rule of the notes, whether it was loaded, and the turns that it applied to."""

import heapq
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import NamedTuple

from msgspec import Struct

from observerd.extras.usage.sightings import Finder, shown_text
from observerd.extras.usage.sources import Conversation, Window, moment
from observerd.observer.transcripts.records import Load, Span, Step, epoch
from signals.hygiene.directives import directives
from signals.hygiene.project_notes import excerpt
from signals.notes.note import Note
from signals.notes.split import split_claims
from signals.secrets import redact
from store.errors import UserError
from store.records import Claim, Problem

_MAX_STEP = 600
_MAX_STEPS = 40


class Breach(Struct, frozen=True):
    transcript: str
    line: int
    quote: str
    reason: str
    judged_by: str = "model"


class RuleUse(Struct):
    file: str
    line: int
    text: str
    heading: str
    loaded: bool | None = None  # None where the window cannot tell
    count: int = 0
    last: datetime | None = None
    turns_checked: int = 0
    breaches: list[Breach] = []


class Act(NamedTuple):
    who: str  # user, agent, or the name of a tool
    text: str  # redacted and shortened
    line: int


class Governed(NamedTuple):
    """A turn, with the rules that the agent had been shown by its end."""

    at: float
    transcript: str
    acts: list[Act]
    rules: list[int]


class Rulebook:
    def __init__(self, notes: Sequence[Note], problems: list[Problem]) -> None:
        claims = [claim for note in notes for claim in _directives(note, problems)]
        self.uses = [
            RuleUse(claim.file or "", claim.line_start, redact(claim.text), redact(" / ".join(claim.context)))
            for claim in claims
        ]
        self._finder = Finder({str(at): [max(c.text.splitlines(), key=len)] for at, c in enumerate(claims)})

    def read(
        self, talks: Iterable[Conversation], window: Window, latest: int, *, headless: bool
    ) -> list[Governed]:
        """Returns the `latest` turns that some rule applied to, oldest first."""
        turns: dict[str, Governed] = {}
        times: list[list[float]] = [[] for _ in self.uses]  # one for each conversation
        for talk in talks:
            shown: dict[int, float] = {}
            steps: list[Step] = []
            for event in talk.events:
                if isinstance(event, Step | Load):
                    rules = map(int, self._finder.names_in(shown_text(event)))
                    shown |= dict.fromkeys(rules, epoch(event.timestamp))
                    steps += [event] if latest and isinstance(event, Step) else []
                elif isinstance(event, Span):
                    if shown and steps and (headless or not event.context.headless):
                        turns.setdefault(
                            event.id, Governed(event.at, talk.transcript, _acts(steps), sorted(shown))
                        )
                    steps = []
            for rule, at in shown.items():
                times[rule].append(at)
            turns = dict(heapq.nlargest(latest, turns.items(), key=lambda item: item[1].at))
        for use, seen in zip(self.uses, times, strict=True):
            use.loaded = bool(seen) if seen or window.recording else None
            use.count, use.last = len(seen), moment(max(seen, default=0))
        return sorted(turns.values())


def _directives(note: Note, problems: list[Problem]) -> list[Claim]:
    try:
        return directives(split_claims(note.text, str(note.path)))
    except UserError as error:
        problems.append(Problem(str(note.path), error.message, error.hint))
        return []


def _acts(steps: list[Step]) -> list[Act]:
    """What was said and done, without tool output. Of a long turn, its start and its end."""
    half = _MAX_STEPS // 2
    kept = steps if len(steps) <= _MAX_STEPS else steps[:half] + steps[-half:]
    acts = []
    for step in kept:
        who = {"assistant": "agent", "tool": f"agent's {step.tool} call"}.get(step.role, "user")
        text = step.target if step.role == "tool" else step.text
        acts.append(Act(who, excerpt(redact(text), _MAX_STEP), step.line))
    if len(kept) < len(steps):
        acts.insert(half, Act("left out", f"{len(steps) - len(kept)} steps", 0))
    return acts
