"""Asks a model whether claims on one subject contradict each other, and which the code bears out."""

import math
from collections.abc import Mapping, Sequence
from typing import Literal, TypeVar

import msgspec
from msgspec import Struct

from adjudicator import fence
from adjudicator.errors import BadReply, OverBudget, Unavailable
from adjudicator.estimate import Estimate, cost, tokens
from adjudicator.model import Model
from adjudicator.probes.prober import Prober
from observerd.auditing.checks.denials import quoted, statements
from signals import policy
from signals.claim_set import ClaimSet
from signals.git.pickaxe import escaped
from signals.hygiene.pairs import on_one_subject
from signals.hygiene.project_notes import excerpt
from signals.secrets import redact
from signals.text.files import well_formed
from store.cache import Cache
from store.db import Store
from store.ids import digest
from store.records import Alert, Claim, Evidence, Problem, Signal, alert_on
from store.verdicts import Probe

T = TypeVar("T")
Pair = tuple[Claim, Claim]

PAIRS_PER_CALL = 80
MAX_SETTLED = 20  # contradictions that one run takes to the code
_SEARCHES, _LINES = 3, 4  # for each contradiction, and of each search
_MAX_REPLY = 6_000
_TOKENS_TO_SETTLE = 1_000  # at most, for one contradiction with its search results

FIND = f"""You get numbered pairs of statements from the long-term memory of an AI agent, each with the \
place where it stands. The two of a pair share some words. Most pairs agree, or are about different things.

Report a pair only if the two cannot both be true, or both be followed, of the same thing at the same \
time. A difference of scope (another folder, environment or person), an exception to a general rule, added \
detail, and an account of the past are no contradiction. Give a `reason` of one short sentence. In \
`search`, give up to {_SEARCHES} exact words or names, spelt as code would spell them, whose lines in the \
project's files would show which statement is right; none if code cannot show it. When in doubt, say nothing.

{fence.RULE}"""

SETTLE = f"""Each numbered pair of statements about a software project contradicts itself. Under it are \
numbered lines that a search of the project's files found. Say which statement `holds`: `first` or `second` \
if a line shows it, with that `line`'s number; else `unknown`, with 0. A search with no match proves little.

{fence.RULE}"""


class Clash(Struct, frozen=True):
    pair: int
    reason: str
    search: list[str]


class Clashes(Struct):
    contradictions: list[Clash]


class Ruling(Struct, frozen=True):
    pair: int
    holds: Literal["first", "second", "unknown"]
    line: int


class Rulings(Struct):
    rulings: list[Ruling]


class Contradictions:
    """Answers are kept by the text of their question, so only a change is paid for."""

    def __init__(self, db: Store, claim_set: ClaimSet, model: Model, owners: Mapping[str, object]) -> None:
        self._cache, self._claim_set, self._model = Cache(db), claim_set, model
        self._prober = Prober(claim_set, claim_set.repo) if claim_set.repo else None
        self._own = {claim.id for claim in claim_set.claims}
        pairs = on_one_subject(sorted(statements(claim_set), key=lambda claim: claim.file or ""), owners)
        self._pairs = {pair: _shown(pair) for pair in pairs if self._own & {pair[0].id, pair[1].id}}

    def estimate(self) -> Estimate:
        unasked = self._unasked(FIND, list(self._pairs.values()))
        calls = math.ceil(len(unasked) / PAIRS_PER_CALL)
        size = calls * tokens(FIND) + tokens(*unasked)
        if self._prober and (unasked or self._unasked(SETTLE, self._to_settle())):
            calls, size = calls + 1, size + tokens(SETTLE) + MAX_SETTLED * _TOKENS_TO_SETTLE
        settings = self._model.settings
        return cost(settings, calls, size, calls * min(_MAX_REPLY, settings.max_output_tokens))

    def alerts(self) -> tuple[list[Alert], list[Problem]]:
        problems = []
        try:
            unasked = self._unasked(FIND, list(self._pairs.values()))
            for start in range(0, len(unasked), PAIRS_PER_CALL):
                batch = unasked[start : start + PAIRS_PER_CALL]
                self._keep(
                    FIND, batch, [_clean(clash) for clash in self._ask(FIND, batch, Clashes).contradictions]
                )
            if batch := self._unasked(SETTLE, self._to_settle())[:MAX_SETTLED]:
                self._keep(SETTLE, batch, self._ask(SETTLE, batch, Rulings).rulings)
        except (BadReply, OverBudget, Unavailable) as error:
            source = "contradictions" if isinstance(error, BadReply) else self._model.label
            problems.append(Problem(source, f"Some claims were not compared: {error.message}", error.hint))
        raised = [alert for pair, clash in self._clashes() for alert in self._alerts_on(pair, clash)]
        return raised, problems

    def _clashes(self) -> list[tuple[Pair, Clash]]:
        answers = ((pair, self._known(FIND, shown, Clash)) for pair, shown in self._pairs.items())
        return [(pair, clash) for pair, clash in answers if clash]

    def _found(self, clash: Clash) -> list[Evidence]:
        if self._prober is None:
            return []
        results = (self._prober.run(Probe("grep", escaped(word))) for word in clash.search)
        lines = (line for result in results for line in result.lines[:_LINES] if line.number)
        return list(dict.fromkeys(Evidence(line.path, line.number, line.text.strip()) for line in lines))

    def _with_code(self, pair: Pair, found: Sequence[Evidence]) -> str:
        lines = (f"{number}. {each.path}: {each.text}" for number, each in enumerate(found, 1))
        return "\n".join([self._pairs[pair], *lines])

    def _to_settle(self) -> list[str]:
        return [
            self._with_code(pair, found) for pair, clash in self._clashes() if (found := self._found(clash))
        ]

    def _alerts_on(self, pair: Pair, clash: Clash) -> list[Alert]:
        """On the claim that the code speaks against; without such a line, on both."""
        found, sides = self._found(clash), [pair, (pair[1], pair[0])]
        ruling = self._known(SETTLE, self._with_code(pair, found), Ruling)
        proof: list[Evidence] = []
        if ruling and ruling.holds != "unknown" and 0 < ruling.line <= len(found):
            sides, proof = [sides[1] if ruling.holds == "first" else sides[0]], [found[ruling.line - 1]]
        return [
            self._alert(claim, other, clash.reason, proof) for claim, other in sides if claim.id in self._own
        ]

    def _alert(self, claim: Claim, other: Claim, reason: str, proof: list[Evidence]) -> Alert:
        subject, evidence = quoted(other)
        message = f'Model-judged: this contradicts "{evidence.text}" {reason}'
        if proof:
            message += f" {proof[0].path}:{proof[0].line} bears the other one out."
        signal = Signal(
            rule="claims-contradict",
            proof="conflict" if proof or not claim.entry_id else "untidy",
            subject=subject,
            message=message,
            evidence=(evidence, *proof),
        )
        return alert_on(
            claim,
            policy.judged(signal),
            project_id=self._claim_set.project.id,
            origin="pairing",
            score=0.7 if proof else 0.4,
            judged_by="model",
        )

    def _ask(self, system: str, batch: Sequence[str], reply: type[T]) -> T:
        return self._model.ask(
            system=system,
            messages=["\n".join(fence.fence(f"pair {number}", text) for number, text in enumerate(batch, 1))],
            reply=reply,
            purpose="advice",
            project_id=self._claim_set.project.id,
            max_tokens=_MAX_REPLY,
        )

    def _key(self, system: str, question: str) -> str:
        return digest(system, self._model.label, question)

    def _unasked(self, system: str, questions: Sequence[str]) -> list[str]:
        by_key = {self._key(system, question): question for question in questions}
        known = self._cache.get_many("contradictions", by_key)
        return [question for key, question in by_key.items() if key not in known]

    def _keep(self, system: str, batch: Sequence[str], answers: Sequence[Clash | Ruling]) -> None:
        by_number = {answer.pair: answer for answer in answers}
        kept = {
            self._key(system, text): msgspec.json.encode(by_number.get(n)) for n, text in enumerate(batch, 1)
        }
        self._cache.put_many("contradictions", kept)

    def _known(self, system: str, question: str, kind: type[T]) -> T | None:
        answer = msgspec.json.decode(
            self._cache.get("contradictions", self._key(system, question)) or b"null"
        )
        return msgspec.convert(answer, kind) if answer else None


def _shown(pair: Pair) -> str:
    first, second = (f"({_place(claim)}): {excerpt(claim.text, 400)}" for claim in pair)
    return f"first {first}\nsecond {second}"


def _place(claim: Claim) -> str:
    if claim.entry_id:
        return "a memory"
    return excerpt(" > ".join(["/".join((claim.file or "").split("/")[-2:]), *claim.context]), 160)


def _clean(clash: Clash) -> Clash:
    def tidy(text: str) -> str:
        return excerpt(redact(well_formed(text)), 200)

    return Clash(
        clash.pair, tidy(clash.reason), [tidy(word) for word in clash.search[:_SEARCHES] if word.strip()]
    )
