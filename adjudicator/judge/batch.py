"""Claims that are judged together, and the room that they get."""

import json
from dataclasses import dataclass

from adjudicator import estimate
from adjudicator.judge.protocol import ROUNDS, SYSTEM, Reply
from adjudicator.probes.prober import Prober
from adjudicator.replies import schema_of
from adjudicator.settings import ModelSettings
from signals import policy
from signals.loading.records import CHARACTERS_PER_TOKEN
from store.records import Assessment, Claim, Signal
from store.verdicts import Verdict, VerdictState

# Characters. These set the price of a sweep; docs/measurements.md has what they buy.
BASE_EVIDENCE = 3_000
EVIDENCE_PER_CHARACTER, MOST_EVIDENCE_PER_CLAIM = 0.36, 200  # a longer claim has more to check
EVIDENCE_PER_LEAD = 360  # where the rules find rot, there is usually more that only a model can find
EVIDENCE_PER_HINT = 280
LEAST_EVIDENCE = 5_000  # for a few claims, where the model's context has room for it
BASE_OUTLINE, OUTLINE_PER_CLAIM = 300, 3
BASE_LOOKUP, LOOKUP_PER_CLAIM = 400, 16
FRAMING = 700  # fences and the words between rounds
BASE_OUTPUT, OUTPUT_PER_CLAIM = 8_000, 64  # tokens, thinking included
INSTRUCTIONS = len(SYSTEM) + len(json.dumps(schema_of(Reply)))

STRONG_HINT = 0.5  # a claim with a lower score is false hardly more often than any other
MAX_LEADS = 2


@dataclass(frozen=True)
class Case:
    """A claim that awaits a verdict."""

    claim: Claim
    assessment: Assessment
    state: VerdictState
    last: Verdict | None
    dispute: str = ""  # the user's words, if they told an agent that the claim is wrong

    @property
    def leads(self) -> list[Signal]:
        """The signals that the model is told: alerts, or else hints that something is not there or not so."""
        signals = self.assessment.signals
        alerts = [signal for signal in signals if signal.level]
        refuting = [signal for signal in signals if signal.strength and signal.proof in policy.REFUTING]
        return (alerts or refuting)[:MAX_LEADS]

    @property
    def is_hinted(self) -> bool:
        return bool(self.leads) or self.assessment.score >= STRONG_HINT

    @property
    def evidence(self) -> int:
        """The characters of results that it adds to its batch's allowance."""
        by_length = min(int(len(self.claim.text) * EVIDENCE_PER_CHARACTER), MOST_EVIDENCE_PER_CLAIM)
        if self.leads:
            return by_length + EVIDENCE_PER_LEAD
        return by_length + (EVIDENCE_PER_HINT if self.is_hinted else 0)


@dataclass(frozen=True)
class Batch:
    prober: Prober
    cases: tuple[Case, ...]  # in reading order; the model knows them by position, from 1
    spare: int = 0  # characters of the model's input that these claims leave free
    optional: bool = False  # an audit leaves it for later if its cap has no room for it

    @property
    def is_second_hearing(self) -> bool:
        """Of claims that the model passed over once. Few of those are false, so they get less."""
        return all(case.state.unchecked for case in self.cases)

    @property
    def rounds(self) -> int:
        return 1 if self.is_second_hearing else ROUNDS

    @property
    def allowance(self) -> int:
        """For the results of all the probes that the model asks for."""
        if self.is_second_hearing:
            return LEAST_EVIDENCE // 4 + (self._share - BASE_EVIDENCE) // 2
        return self._share + min(max(0, LEAST_EVIDENCE - self._share), self.spare // 2)

    @property
    def rerun_allowance(self) -> int:
        """For fresh results of the probes behind earlier verdicts."""
        if not any(case.last and case.last.measurements for case in self.cases):
            return 0
        return min(self.allowance, self.spare // 2)

    @property
    def _share(self) -> int:
        return BASE_EVIDENCE + sum(case.evidence for case in self.cases)

    @property
    def outline_size(self) -> int:
        return BASE_OUTLINE if self.is_second_hearing else BASE_OUTLINE + OUTLINE_PER_CLAIM * len(self.cases)

    @property
    def lookup_size(self) -> int:
        return BASE_LOOKUP + LOOKUP_PER_CLAIM * len(self.cases)

    def reply_size(self, settings: ModelSettings) -> int:
        """Tokens. No more than it needs, because the money cap holds this much back for every call."""
        return min(settings.max_output_tokens, BASE_OUTPUT + OUTPUT_PER_CLAIM * len(self.cases))

    def most(self, brief: int, settings: ModelSettings) -> estimate.Estimate:
        """The cost if every round is used, nothing is cached, and each reply is as long as it may be."""
        size = INSTRUCTIONS + FRAMING + brief + self.outline_size + self.lookup_size
        size += self.allowance + self.rerun_allowance
        sent, reply = int(size / CHARACTERS_PER_TOKEN), self.reply_size(settings)
        calls, votes = self.rounds + 1, settings.second_opinion.wanted
        voting = estimate.cost(settings.voter(), votes, votes * sent, votes * reply)
        return estimate.cost(settings, calls, calls * sent, calls * reply) + voting
