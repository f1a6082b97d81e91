"""What a project's transcripts show: where a fact was said, and what the agent had when it was asked."""

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import groupby

from adjudicator.diagnosis.chain import Quote
from observerd.extras.diagnose.history.versions import Version, moment
from observerd.extras.diagnose.words import STATED, Fact, terms
from observerd.observer.transcripts.records import Compaction, Load, Step, Turn, epoch
from signals.hygiene.project_notes import excerpt
from signals.secrets import redact
from store.records import Agent

MAX_SAID = 4
MAX_PASSAGE = 400  # characters

_SENTENCE_END = re.compile(r"(?<=[.!?。])\s|\n")


@dataclass(frozen=True)
class Asking:
    """A turn in which the agent got the question wrong."""

    reply: Quote
    at: float
    agent: Agent
    loads: dict[str, Load]  # by real path

    @property
    def is_recorded(self) -> bool:
        """Older agents do not write down what they load at the start."""
        return any(not load.on_demand for load in self.loads.values())


@dataclass
class Conversations:
    turns: int = 0
    said: tuple[Quote, ...] = ()
    asking: Asking | None = None  # the latest
    versions: list[Version] = field(default_factory=list)  # notes, as agents were given them


def search(turns: Iterable[Turn], fact: Fact) -> Conversations:
    found = Conversations()
    said: dict[str, tuple[tuple[float, bool, float], Quote]] = {}
    versions: dict[tuple[str, str], float] = {}
    for _, session in groupby(turns, key=lambda turn: turn.transcript):
        loads: dict[str, Load] = {}
        for turn in session:
            found.turns += 1
            for file, load in _take_loads(turn, loads):
                at = epoch(load.timestamp) or turn.at
                versions[file, load.content] = min(at, versions.get((file, load.content), at))
            for rank, quote in _mentions(turn, fact):
                if quote.text not in said or rank < said[quote.text][0]:
                    said[quote.text] = rank, quote
            if (not found.asking or turn.at >= found.asking.at) and (reply := _wrong_reply(turn, fact)):
                quote = _quote(turn, reply, _clip(reply.text))
                found.asking = Asking(quote, turn.at, turn.agent, dict(loads))
    found.said = tuple(quote for _, quote in sorted(said.values(), key=lambda item: item[0])[:MAX_SAID])
    found.versions = [Version(file, redact(text), at) for (file, text), at in versions.items()]
    return found


def _take_loads(turn: Turn, loads: dict[str, Load]) -> list[tuple[str, Load]]:
    """Bring `loads` up to the end of this turn, and return the new ones."""
    new = []
    for event in turn.events:
        if isinstance(event, Load) and os.path.isabs(event.file) and "\0" not in event.file:
            new.append((os.path.realpath(event.file), event))
            loads.update(new[-1:])
        elif isinstance(event, Compaction):  # what the agent had opened is gone from its context
            for file in [file for file, load in loads.items() if load.on_demand]:
                del loads[file]
    return new


def _mentions(turn: Turn, fact: Fact) -> Iterator[tuple[tuple[float, bool, float], Quote]]:
    """Passages that state the fact, each with its rank: on the subject, by the user, and early is best."""
    for step in turn.steps:
        if step.role not in ("user", "assistant") or not fact.may_be_in(text := step.text):
            continue
        for passage in [text] if len(text) <= MAX_PASSAGE else _SENTENCE_END.split(redact(text)):
            if (weight := fact.weight(terms(passage))) >= STATED:
                rank = -round(2 * weight), step.role != "user", step.at
                yield rank, _quote(turn, step, _clip(passage))


def _wrong_reply(turn: Turn, fact: Fact) -> Step | None:
    steps = turn.steps
    replies = [step for step in steps if step.role == "assistant"]
    prompts = (terms(step.text) for step in steps if step.role == "user" and len(step.text) <= MAX_PASSAGE)
    if not replies or not any(fact.is_its_question(prompt) for prompt in prompts):
        return None
    answer = terms(replies[-1].text)
    gives_wrong_answer = 2 * len(fact.wrong & answer) >= len(fact.wrong)
    return replies[-1] if gives_wrong_answer and not fact.stated_by(answer) else None


def _quote(turn: Turn, step: Step, text: str) -> Quote:
    return Quote(text, moment(step.at), turn.transcript, step.line or None, remark=f"by the {step.role}")


def _clip(text: str) -> str:
    return excerpt(redact(text), MAX_PASSAGE)
