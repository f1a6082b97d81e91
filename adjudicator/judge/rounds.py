"""The rounds of an adjudication: the model asks, the code measures, and the model answers."""

import dataclasses
import re
import time
from collections.abc import Mapping, Sequence

import msgspec
from msgspec.structs import replace

from adjudicator.errors import BadReply
from adjudicator.fence import fence
from adjudicator.judge import brief, probe_outputs
from adjudicator.judge.batch import Batch, Case
from adjudicator.judge.probe_outputs import LOOKUP, ProbeOutput
from adjudicator.judge.protocol import HALF_WAY, LAST_WORD, SYSTEM, Ask, Citation, Reply, bounds
from adjudicator.model import Model
from adjudicator.probes import history, missing, tree
from adjudicator.probes.result import Result
from signals.secrets import redact
from store.ids import digest
from store.verdicts import Probe

MAX_PROBES = 60  # in one round
# Of the allowance: what the first round is offered, and may take rather than be cut. The last gets the rest.
FIRST_SHARE, FIRST_AT_MOST = 0.5, 0.7
CHARS_PER_PROBE = 340  # a result that is worth having, on average
ROUND_SECONDS = 120.0  # no probe starts later than this
_REPLY_CACHE = "adjudicator-replies-2"


class Adjudication:
    """Each request repeats the one before and adds a part, so a provider's cache can serve the repeat."""

    def __init__(self, batch: Batch, model: Model) -> None:
        self.batch = batch
        self.model = model
        self.cases: Mapping[int, Case] = dict(enumerate(batch.cases, 1))
        self.outputs: dict[int, ProbeOutput] = {}
        self.names = {n: missing.names_in([redact(case.claim.text)]) for n, case in self.cases.items()}
        self._room = batch.allowance
        self._heads: set[str] = set()  # of results; they repeat what the model asked

    def run(self) -> Reply:
        """The model's verdicts, still unchecked. Raises what `Model.ask` raises."""
        prober, rounds = self.batch.prober, self.batch.rounds
        layout = fence("tree", tree.outline(prober.repo, self.batch.outline_size))
        parts = [f"{layout}\n{brief.notes(self.cases, self.batch)}{self._rerun()}{self._look_up()}"]
        self._room, self._heads = self.batch.allowance, set()  # the earlier probes were not asked for here
        given = Reply()
        for number in range(1, rounds + 1):
            shares = (1, 1) if number == rounds else (FIRST_SHARE, FIRST_AT_MOST)
            offered, room = (int(self._room * share) for share in shares)
            most = max(1, min(MAX_PROBES, offered // CHARS_PER_PROBE, 3 * len(self.cases)))
            parts[-1] += (
                f"\nRound {number} of {rounds}: up to {most} probes, {offered} characters of results."
            )
            parts[-1] += f" {HALF_WAY}" if number > 1 else ""
            reply = self.ask(parts, most)
            if number == 1 and reply == Reply():
                raise BadReply(f"{self.model.label} gave no probes and no verdicts.")
            if not reply.probes:
                return self._final(given.overruled_by(reply))
            given = given.overruled_by(self._founded(reply))
            deadline = time.monotonic() + ROUND_SECONDS
            measured = [self._measure(ask, deadline) for ask in reply.probes[:MAX_PROBES]]
            parts.append(self._present(measured, room, deadline))
        parts[-1] += f"\n{LAST_WORD}{given.standing(self.names)}"
        return self._final(given.overruled_by(self.ask(parts, 0)))

    def _final(self, reply: Reply) -> Reply:
        """Only in a second hearing may the results settle nothing at all."""
        has_verdicts = reply.measured or reply.factless
        may_be_empty = self.batch.is_second_hearing and not reply.probes
        if not (has_verdicts or may_be_empty):
            raise BadReply(f"{self.model.label} gave no verdicts.")
        return reply

    def _founded(self, reply: Reply) -> Reply:
        """Without the verdicts that cite a result yet to come, or an absence from one yet to be completed."""

        def is_shown(cited: Citation) -> bool:
            output = self.outputs.get(cited.probe)
            return output is not None and bool(cited.quote or output.result.lacks or not output.hidden)

        stale = [accusation for accusation in reply.stale if all(map(is_shown, accusation.evidence))]
        holds = [group for group in reply.holds if group.probes and self.outputs.keys() >= set(group.probes)]
        return replace(reply, stale=tuple(stale), holds=tuple(holds))

    def ask(self, parts: Sequence[str], probes: int, voter: Model | None = None) -> Reply:
        """Replies are kept, so a batch that a cap or a kill cut short resumes for free."""
        claim_set, model = self.batch.prober.claim_set, voter or self.model
        attempt = max((case.state.tried, case.state.unchecked) for case in self.batch.cases)
        key = digest(model.label, SYSTEM, *parts, str(attempt))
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
            own_lines=self._heads,
            bounds=bounds(len(self.cases), probes, must_probe=probes > 0 and self.outputs.keys() <= {LOOKUP}),
        )
        claim_set.cache.put(_REPLY_CACHE, key, msgspec.json.encode(reply))
        return reply

    def _rerun(self) -> str:
        """Fresh results of the probes behind earlier verdicts. They often settle the matter in one call."""
        prober = self.batch.prober
        earlier = [case.last for case in self.batch.cases if case.last]
        kept = dict.fromkeys((each.probe, last.commit) for last in earlier for each in last.measurements)
        probes = dict.fromkeys(history.follow(prober.repo, *pair) for pair in list(kept)[:MAX_PROBES])
        if not probes or self.batch.rerun_allowance < CHARS_PER_PROBE:
            return ""
        measured = [(probe, prober.run(probe)) for probe in probes]
        return f"\n{self._present(measured, self.batch.rerun_allowance, time.monotonic() + ROUND_SECONDS)}"

    def _look_up(self) -> str:
        """Whether the names in the claims exist, so that the model's own probes can go to the details."""
        names = list(dict.fromkeys(name for own in self.names.values() for name in own))
        if len(names) >= missing.MAX_NAMES:
            return ""
        probe = Probe("missing", " ".join(names))
        output = ProbeOutput(LOOKUP, probe, self.batch.prober.run(probe), 0)
        if output.result.failed or len(str(output)) > self.batch.lookup_size:
            return ""
        self.outputs[LOOKUP] = output
        return f"\n{fence('probe', str(output))}"

    def _measure(self, ask: Ask, deadline: float) -> tuple[Probe, Result]:
        first, last, *_ = [int(digits[:8]) for digits in re.findall(r"[0-9]+", ask.lines[:40])] + [0, 0]
        probe = Probe(ask.tool, path=ask.path.strip())
        if ask.tool == "read":
            probe = replace(probe, start=first, end=last)
        elif ask.tool != "list":
            probe = replace(probe, pattern=ask.pattern, context=first)
        if time.monotonic() > deadline:
            return probe, Result(remark="earlier probes used up the time", failed=True)
        return probe, self.batch.prober.run(probe)

    def _present(self, measured: Sequence[tuple[Probe, Result]], room: int, deadline: float) -> str:
        fitted = probe_outputs.fit(measured, max(self.outputs, default=0) + 1, room)
        new = {output.number: output for output in fitted}
        self.outputs |= new
        # What room is left completes cut results, of this round or an earlier one.
        for output in sorted(self.outputs.values(), key=lambda output: output.hidden):
            whole = probe_outputs.uncut(output, self.batch.prober) if time.monotonic() < deadline else None
            if whole is None:
                continue
            addition = whole if output.number in new else dataclasses.replace(whole, earlier=output.shown)
            if probe_outputs.size((new | {output.number: addition}).values()) <= room:
                new[output.number], self.outputs[output.number] = addition, whole
        self._room -= probe_outputs.size(new.values())
        self._heads |= {output.head for output in new.values()}
        block = fence("probe results", "\n".join(map(str, new.values())))
        unshown = len(measured) - len(fitted)
        return f"{block}\n{unshown} more probes did not fit." if unshown else block
