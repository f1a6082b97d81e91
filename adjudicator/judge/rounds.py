"""The rounds of an adjudication: the model asks, the code measures, and the model answers."""

import time
from collections.abc import Mapping, Sequence

import msgspec
from msgspec.structs import replace

from adjudicator.errors import BadReply
from adjudicator.fence import fence
from adjudicator.judge import brief, probe_outputs
from adjudicator.judge.batch import Batch, Case
from adjudicator.judge.probe_outputs import ProbeOutput
from adjudicator.judge.protocol import LAST_WORD, ROUNDS, SYSTEM, Ask, Reply, bounds
from adjudicator.model import Model
from adjudicator.probes import tree
from adjudicator.probes.result import Result
from store.ids import digest
from store.verdicts import Probe

MAX_PROBES = 60  # in one round
SHARES = (0.62, 0.75, 1.0)  # of the allowance still left, for each round
CHARS_PER_PROBE = 330  # a result that is worth having, on average
ROUND_SECONDS = 120.0  # no probe starts later than this
_REPLY_CACHE = "hearing-replies-1"


class Adjudication:
    """Each request repeats the one before and adds a part, so a provider's cache can serve the repeat."""

    def __init__(self, batch: Batch, model: Model) -> None:
        self.batch = batch
        self.model = model
        self.cases: Mapping[int, Case] = dict(enumerate(batch.cases, 1))
        self.outputs: dict[int, ProbeOutput] = {}
        self._room = batch.allowance

    def run(self) -> Reply:
        """The model's verdicts, still unchecked. Raises what `Model.ask` raises."""
        prober = self.batch.prober
        layout = fence("top-level files; folders(files)", tree.outline(prober.repo, self.batch.outline_size))
        parts = [f"{layout}\n{brief.notes(self.cases, prober)}{self._rerun()}"]
        for number, share in enumerate(SHARES, 1):
            room = int(self._room * share)
            if room < 2 * CHARS_PER_PROBE:
                break
            most = min(MAX_PROBES, room // CHARS_PER_PROBE, 3 * len(self.cases))
            parts[-1] += (
                f"\nRound {number} of {ROUNDS}: {room} characters of results, enough for {most} probes."
            )
            reply = self.ask(parts, most)
            if not reply.probes:
                return reply
            deadline = time.monotonic() + ROUND_SECONDS
            measured = [self._measure(ask, deadline) for ask in reply.probes[:MAX_PROBES]]
            parts.append(self._present(measured, room))
        parts[-1] += f"\n{LAST_WORD}"
        reply = self.ask(parts, 0)
        if not (reply.stale or reply.holds or reply.unverifiable):
            raise BadReply(f"{self.model.label} gave no verdicts.")
        return reply

    def ask(self, parts: Sequence[str], probes: int, voter: Model | None = None) -> Reply:
        """Replies are kept, so a batch that a cap or a kill cut short resumes for free."""
        claim_set, model = self.batch.prober.claim_set, voter or self.model
        key = digest(model.label, SYSTEM, *parts, str(max(c.state.tried for c in self.batch.cases)))
        if paid := claim_set.cache.get(_REPLY_CACHE, key):
            return msgspec.json.decode(paid, type=Reply)
        reply = model.ask(
            system=SYSTEM,
            messages=parts,
            reply=Reply,
            purpose="second opinion" if voter else "adjudicate",
            project_id=claim_set.project.id,
            max_tokens=self.batch.reply_size(model.settings),
            cache=not voter,
            bounds=bounds(len(self.cases), probes),
        )
        claim_set.cache.put(_REPLY_CACHE, key, msgspec.json.encode(reply))
        return reply

    def _rerun(self) -> str:
        """Fresh results of the probes behind earlier verdicts. They often settle the matter in one call."""
        kept = (m.probe for case in self.batch.cases if case.last for m in case.last.measurements)
        probes = list(dict.fromkeys(kept))[:MAX_PROBES]
        measured = [(probe, self.batch.prober.run(probe)) for probe in probes]
        return f"\n{self._present(measured, int(self._room * SHARES[0]))}" if probes else ""

    def _measure(self, ask: Ask, deadline: float) -> tuple[Probe, Result]:
        commit = self.cases[ask.then].assessment.written_in if ask.then in self.cases else None
        probe = Probe(ask.tool, path=ask.path.strip(), commit=commit or "")
        if ask.tool == "read":
            probe = replace(probe, start=_bounded(ask.start), end=_bounded(ask.end))
        elif ask.tool != "list":
            probe = replace(probe, pattern=ask.pattern, context=_bounded(ask.context))
        if ask.then and not commit:
            return probe, Result(remark="when that claim was written is not known", failed=True)
        if time.monotonic() > deadline:
            return probe, Result(remark="earlier probes used up the time", failed=True)
        return probe, self.batch.prober.run(probe)

    def _present(self, measured: Sequence[tuple[Probe, Result]], room: int) -> str:
        fitted = probe_outputs.fit(measured, len(self.outputs) + 1, room)
        self.outputs |= {output.number: output for output in fitted}
        text = "\n".join(map(str, fitted))
        self._room -= len(text)
        unshown = (
            f"\n{len(measured) - len(fitted)} more probes did not fit." if len(fitted) < len(measured) else ""
        )
        return fence("probe results", text) + unshown


def _bounded(number: int) -> int:
    return max(0, min(number, 10**8))
