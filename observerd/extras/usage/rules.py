"""Each imperative rule of the notes, whether it was loaded, and the turns that it applied to."""

import heapq
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from typing import NamedTuple

from msgspec import Struct

from observerd.extras.usage.sightings import Finder, Recogniser, Tally, shown_text
from observerd.extras.usage.sources import Conversation, Window
from observerd.observer.transcripts.records import Load, Span, Step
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
    inferred: int = 0  # the part of `count` that no transcript records
    last: datetime | None = None
    turns_checked: int = 0
    breaches: list[Breach] = []


class Act(NamedTuple):
    who: str  # user, agent, or the name of a tool
    text: str  # redacted and shortened
    line: int


class AgentTurn(NamedTuple):
    """A turn, with the rules that the agent had been shown by its end."""

    at: float
    transcript: str
    acts: list[Act]
    rules: list[int]


class Rulebook:
    def __init__(self, notes: Sequence[Note], problems: list[Problem]) -> None:
        found = [rule for note in notes for rule in _rules_of(note, problems)]
        self.uses = [
            RuleUse(claim.file or "", claim.line_start, redact(text), redact(" / ".join(claim.context)))
            for claim, text in found
        ]
        phrases = [max(claim.text.splitlines(), key=len) for claim, _ in found]
        self._finder = Finder({str(at): [phrase] for at, phrase in enumerate(phrases)})
        self._recogniser = Recogniser(notes)
        placed = {(phrase, use.file) for phrase, use in zip(phrases, self.uses, strict=True)}
        holders = Counter(phrase for phrase, _ in placed)
        self._is_unique = [holders[phrase] == 1 for phrase in phrases]

    def read(
        self, talks: Iterable[Conversation], window: Window, latest: int, *, headless: bool
    ) -> list[AgentTurn]:
        """Returns the `latest` turns that some rule applied to, oldest first."""
        turns: dict[str, AgentTurn] = {}
        tallies = [Tally() for _ in self.uses]
        for talk in talks:
            shown: set[int] = set()
            steps: list[Step] = []
            for event in talk.events:
                if isinstance(event, Step | Load):
                    for rule in self._rules_in(event, talk):
                        shown.add(rule)
                        tallies[rule].add(talk, event)
                    steps += [event] if latest and isinstance(event, Step) else []
                elif isinstance(event, Span):
                    if shown and steps and (headless or not event.context.headless):
                        turn = AgentTurn(event.at, talk.transcript, _acts(steps), sorted(shown))
                        turns.setdefault(event.id, turn)
                    steps = []
            turns = dict(heapq.nlargest(latest, turns.items(), key=lambda item: item[1].at))
        for use, seen in zip(self.uses, tallies, strict=True):
            use.loaded = bool(seen.count) if seen.count or window.recording else None
            use.count, use.inferred, use.last = seen.count, seen.inferred, seen.last
        return sorted(turns.values())

    def _rules_in(self, event: Step | Load, talk: Conversation) -> list[int]:
        """Wording that several notes share counts only for the note that was shown."""
        worded = [int(name) for name in self._finder.names_in(shown_text(event))]
        if worded and (files := self._recogniser.notes_in(event, talk.agent)):
            return [rule for rule in worded if self.uses[rule].file in files]
        return [rule for rule in worded if self._is_unique[rule]]


def _rules_of(note: Note, problems: list[Problem]) -> Iterator[tuple[Claim, str]]:
    """Each rule with its whole text. Under a lead-in such as "Do NOT:", each item is one."""
    try:
        claims = split_claims(note.text, str(note.path))
    except UserError as error:
        problems.append(Problem(str(note.path), error.message, error.hint))
        return
    imperative = set(directives(claims))
    children: dict[tuple[str, ...], list[Claim]] = {}
    for claim in claims:
        children.setdefault(claim.context, []).append(claim)
    listed = set()
    for claim in claims:
        if claim not in imperative or claim in listed:
            continue
        is_lead_in = claim.text.rstrip("*_").endswith((":", "："))
        under = children.pop((*claim.context, claim.text), []) if is_lead_in else []
        items = [child for child in under if child.kind in ("item", "command")]
        listed.update(items)
        yield from ((item, f"{claim.text} {item.text}") for item in items)
        if not items:  # what follows, if anything, is a code sample
            yield claim, " ".join(each.text for each in (claim, *under))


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
