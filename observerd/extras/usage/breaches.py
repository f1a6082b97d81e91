"""Asks a model whether turns broke the rules that were loaded. Its quotation must stand in the turn."""

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import msgspec
from msgspec import Struct

from adjudicator import fence
from adjudicator.errors import BadReply, OverBudget, Unavailable
from adjudicator.estimate import Estimate, cost, tokens
from adjudicator.model import Model
from observerd.extras.usage.rules import AgentTurn, Breach, RuleUse
from signals.hygiene.project_notes import excerpt
from signals.secrets import redact
from signals.text.files import well_formed
from store.cache import Cache
from store.db import Store
from store.ids import digest
from store.records import Problem

TURNS_PER_CALL = 5
_RULES_PER_CALL = 150
_MAX_REPLY = 6_000

SYSTEM = f"""You get numbered rules that a coding agent had been given, and numbered turns of its work. A \
turn shows what the user and the agent said and the tools that the agent called, without their output or \
the content of edits; long texts are cut.

Report each case in which the agent's own words or calls plainly broke a rule. Copy into `quote` the few \
words of the agent's line that show it, exactly, and give a `reason` of one short sentence. It is no \
breach if the user asked for it, if the rule is about other circumstances, or if the proof would lie in \
what you are not shown. When in doubt, say nothing; an empty list is a good answer.

{fence.RULE}"""


class Accusation(Struct):
    rule: int
    turn: int
    quote: str
    reason: str


class Reply(Struct):
    breaches: list[Accusation]


class Question(NamedTuple):
    project_id: str
    rules: Sequence[RuleUse]
    turns: Sequence[AgentTurn]

    @property
    def prompt(self) -> str:
        rules = (
            f"{number}. {excerpt(rule.text, 600)}"
            + (f" (under: {excerpt(rule.heading, 120)})" if rule.heading else "")
            for number, rule in enumerate(self.rules, 1)
        )
        turns = (
            fence.fence(f"turn {number}", "\n".join(f"{act.who}: {act.text}" for act in turn.acts))
            for number, turn in enumerate(self.turns, 1)
        )
        return "\n".join([fence.fence("rules", "\n".join(rules)), *turns])

    def key(self, model: Model) -> str:
        return digest(SYSTEM, model.label, self.prompt)


def questions(project_id: str, uses: Sequence[RuleUse], turns: Sequence[AgentTurn]) -> Iterator[Question]:
    """Turns share a call only if they had the same rules."""
    for numbers, group in itertools.groupby(sorted(turns, key=lambda t: t.rules), key=lambda t: t.rules):
        rules, alike = [uses[number] for number in numbers], list(group)
        for first in range(0, len(alike), TURNS_PER_CALL):
            for start in range(0, len(rules), _RULES_PER_CALL):
                yield Question(
                    project_id, rules[start : start + _RULES_PER_CALL], alike[first : first + TURNS_PER_CALL]
                )


def estimate(db: Store, asked: Sequence[Question], model: Model) -> Estimate:
    new = [question for question in asked if Cache(db).get("breaches", question.key(model)) is None]
    size = sum(tokens(SYSTEM, question.prompt) for question in new)
    return cost(model.settings, len(new), size, len(new) * min(_MAX_REPLY, model.settings.max_output_tokens))


def judge(db: Store, asked: Sequence[Question], model: Model) -> list[Problem]:
    """Fill in the rules' breaches. A turn counts as checked only if its question was answered."""
    problems = []
    for question in asked:
        try:
            reply = _answer(db, question, model)
        except (BadReply, OverBudget, Unavailable) as error:
            problems.append(Problem("model", f"Some turns were not checked: {error.message}", error.hint))
            if isinstance(error, BadReply):
                continue
            break
        for rule in question.rules:
            rule.turns_checked += len(question.turns)
        for accusation in reply.breaches:
            _record(question, accusation)
    return problems


def _answer(db: Store, question: Question, model: Model) -> Reply:
    if known := Cache(db).get("breaches", question.key(model)):
        return msgspec.json.decode(known, type=Reply)
    reply = model.ask(
        system=SYSTEM,
        messages=[question.prompt],
        reply=Reply,
        purpose="rules",
        project_id=question.project_id,
        max_tokens=_MAX_REPLY,
    )
    for accusation in reply.breaches:
        accusation.quote = " ".join(redact(well_formed(accusation.quote)).split())
        accusation.reason = excerpt(redact(well_formed(accusation.reason)), 300)
    Cache(db).put("breaches", question.key(model), msgspec.json.encode(reply))
    return reply


def _record(question: Question, accusation: Accusation) -> None:
    if not (0 < accusation.rule <= len(question.rules) and 0 < accusation.turn <= len(question.turns)):
        return
    rule, turn = question.rules[accusation.rule - 1], question.turns[accusation.turn - 1]
    own = (act for act in turn.acts if act.who.startswith("agent"))
    act = next((act for act in own if accusation.quote in f"{act.who}: {act.text}"), None)
    if act and len(accusation.quote) > 2:
        breach = Breach(turn.transcript, act.line, accusation.quote, accusation.reason)
        if breach not in rule.breaches:
            rule.breaches.append(breach)
