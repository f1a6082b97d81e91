"""Turns a model's reply into verdicts. Whatever does not check out is left unknown."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

from adjudicator.judge import citations, corrections
from adjudicator.judge.batch import Case
from adjudicator.judge.probe_outputs import ProbeOutput
from adjudicator.judge.protocol import Accusation, Group, Reply
from adjudicator.judge.rounds import Adjudication
from signals.secrets import redact
from store.records import Assessment
from store.verdicts import Measurement, Outcome, Verdict

MAX_REASON = 400
MAX_CITATIONS = 8


def alarms(assessment: Assessment) -> tuple[str, ...]:
    """Names the rules' alerts on a claim."""
    return tuple(f"{signal.rule} {signal.subject}" for signal in assessment.signals if signal.level)


def verdicts(adjudication: Adjudication, reply: Reply) -> dict[int, Verdict]:
    """By the claim's number. A claim with no answer, or with two that disagree, has none."""
    answers: dict[int, list[Verdict | None]] = defaultdict(list)
    for accusation in reply.stale:
        if case := adjudication.cases.get(accusation.claim):
            answers[accusation.claim].append(_accuse(adjudication, case, accusation))
    groups: dict[Outcome, Sequence[Group]] = {"holds": reply.holds, "unverifiable": reply.unverifiable}
    for outcome, members in groups.items():
        for number, mentions in _by_claim(members).items():
            if case := adjudication.cases.get(number):
                answers[number].append(_clear(adjudication, case, outcome, mentions))
    found = {}
    for number, given in answers.items():
        valid = [verdict for verdict in given if verdict]
        sides = {verdict is None or verdict.accuses for verdict in given}  # None is a rejected accusation
        if valid and len(sides) == 1:
            found[number] = valid[0]
    return found


def _by_claim(groups: Iterable[Group]) -> dict[int, list[Group]]:
    found = defaultdict(list)
    for group in groups:
        for number in group.claims:
            found[number].append(group)
    return found


def _clear(adjudication: Adjudication, case: Case, outcome: Outcome, groups: Sequence[Group]) -> Verdict:
    cited = (adjudication.outputs.get(number) for group in groups for number in group.probes)
    grounds = [output for output in cited if output and not output.result.failed]
    unfounded = outcome == "holds" and not any(_is_present(output, adjudication) for output in grounds)
    return Verdict(
        outcome="unverifiable" if unfounded else outcome,
        model=adjudication.model.label,
        commit=adjudication.batch.prober.repo.commit,
        reason="The model cited no measurement for it." if unfounded else _sentence(groups[0].reason),
        measurements=_keep(adjudication, grounds) or _inherited(adjudication, case),
        signals=alarms(case.assessment),
    )


def _accuse(adjudication: Adjudication, case: Case, accusation: Accusation) -> Verdict | None:
    prober, text = adjudication.batch.prober, redact(case.claim.text)
    proofs, invented = _proofs(adjudication, accusation)
    present = [proof for proof in proofs if _is_present(proof.output, adjudication)]
    # False words that are not in the claim mean that the model has mistaken one claim for another.
    if not present or not accusation.reason.strip() or not corrections.mentions(accusation.false_part, text):
        return None
    written = None if prober.repo.shallow else case.assessment.written_in
    then = any((proof.output.probe.commit or prober.repo.commit) == written for proof in proofs)
    doubts = ["The model also cited something that no probe returned."] if invented else []
    if not any(proof.line or _seeks_the_claim(proof.output, case) for proof in present):
        doubts.append("The only evidence is the absence of something that the claim does not name.")
    words = corrections.locate(accusation.false_part, text)
    return Verdict(
        outcome=accusation.outcome if then else "decayed",
        model=adjudication.model.label,
        commit=prober.repo.commit,
        reason=_sentence(accusation.reason),
        subject=words[0] if words else text,
        fix=corrections.corrected(case.claim, accusation.false_part, accusation.correction, prober.claim_set),
        evidence=tuple(dict.fromkeys(proof.evidence for proof in proofs)),
        measurements=_keep(adjudication, [proof.output for proof in proofs]),
        signals=alarms(case.assessment),
        disputed=bool(doubts),
        remarks=tuple(doubts),
    )


def _proofs(adjudication: Adjudication, accusation: Accusation) -> tuple[list[citations.Proof], bool]:
    """The citations that check out, and whether any was invented."""
    proofs, invented = [], False
    for citation in accusation.evidence[:MAX_CITATIONS]:
        try:
            proof = citations.check(citation, adjudication.outputs)
        except citations.Invented:
            invented = True
            continue
        if proof and not _rests_on_a_note(proof, adjudication):
            proofs.append(proof)
    return proofs, invented


def _seeks_the_claim(output: ProbeOutput, case: Case) -> bool:
    """Whether a probe looked for some word of the claim. Anything at all can be shown to be absent."""
    claim = " ".join((*case.claim.context, case.claim.text)).casefold()
    sought = re.findall(r"[^\W_]{2,}", f"{output.probe.pattern} {output.probe.path}".casefold())
    return any(word[:4] in claim for word in sought)


def _rests_on_a_note(proof: citations.Proof, adjudication: Adjudication) -> bool:
    lines = [proof.line] if proof.line else proof.output.lines
    return any(line.number and adjudication.batch.prober.is_note(line.path) for line in lines)


def _is_present(output: ProbeOutput, adjudication: Adjudication) -> bool:
    return output.probe.commit in ("", adjudication.batch.prober.repo.commit)


def _keep(adjudication: Adjudication, grounds: Sequence[ProbeOutput]) -> tuple[Measurement, ...]:
    """The probes to re-run. History grows with every commit, so it counts only where nothing else does."""
    prober = adjudication.batch.prober
    present = [output for output in grounds if _is_present(output, adjudication)]
    chosen = [output for output in present if output.probe.tool != "log"] or present
    return tuple(dict.fromkeys(prober.keep(output.probe, output.shown) for output in chosen))


def _inherited(adjudication: Adjudication, case: Case) -> tuple[Measurement, ...]:
    """The last verdict's probes, run now. With none, this one would hide it on every branch."""
    earlier = case.last.measurements if case.last else ()
    return tuple(adjudication.batch.prober.keep(kept.probe, kept.shown) for kept in earlier)


def _sentence(text: str) -> str:
    return " ".join(redact(text).split())[:MAX_REASON]
