"""Turns a model's reply into verdicts. Whatever does not check out is left unknown."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from adjudicator.judge import citations, corrections, origin
from adjudicator.judge.batch import Case
from adjudicator.judge.probe_outputs import LOOKUP, ProbeOutput
from adjudicator.judge.protocol import Accusation, Group, Reply
from adjudicator.judge.rounds import Adjudication
from adjudicator.probes import history, missing
from signals.secrets import redact
from store.ids import digest
from store.records import Assessment
from store.verdicts import Measurement, Verdict

MAX_REASON = 400
MAX_CITATIONS = 8


def alarms(assessment: Assessment) -> tuple[str, ...]:
    """Names the rules' alerts on a claim."""
    return tuple(f"{signal.rule} {signal.subject}" for signal in assessment.signals if signal.level)


def lead(case: Case) -> str:
    return digest(case.dispute) if case.dispute else ""


def verdicts(adjudication: Adjudication, reply: Reply) -> dict[int, Verdict]:
    """By the claim's number. A claim with no answer, or with two that disagree, has none."""
    cases = adjudication.cases
    answers: dict[int, list[Verdict | None]] = defaultdict(list)
    for accusation in reply.stale:
        if case := cases.get(accusation.claim):
            answers[accusation.claim].append(_accuse(adjudication, case, accusation))
    for number, groups in _by_claim(reply.holds).items():
        if number in cases and (verdict := _clear(adjudication, cases[number], groups)):
            answers[number].append(verdict)
    for number in cases.keys() & reply.factless:
        answers[number].append(unverifiable(adjudication, cases[number]))
    found = {}
    for number, given in answers.items():
        valid = [verdict for verdict in given if verdict]
        sides = {verdict is None or verdict.accuses for verdict in given}  # None is a rejected accusation
        if valid and len(sides) == 1:
            found[number] = valid[0]
    return found


def unverifiable(adjudication: Adjudication, case: Case, reason: str = "") -> Verdict:
    return Verdict(
        outcome="unverifiable",
        model=adjudication.model.label,
        commit=adjudication.batch.prober.repo.commit,
        reason=reason,
        measurements=_inherited(adjudication, case),
        signals=alarms(case.assessment),
        lead=lead(case),
    )


def _by_claim(groups: Iterable[Group]) -> dict[int, list[Group]]:
    found = defaultdict(list)
    for group in groups:
        for number in group.claims:
            found[number].append(group)
    return found


def _clear(adjudication: Adjudication, case: Case, groups: Sequence[Group]) -> Verdict | None:
    cited = (_ground(adjudication, group, number) for group in groups for number in group.probes)
    grounds = [output for output in cited if output and not output.result.failed]
    if not grounds:
        return None
    return Verdict(
        outcome="holds",
        model=adjudication.model.label,
        commit=adjudication.batch.prober.repo.commit,
        reason=_sentence(groups[0].reason),
        measurements=_keep(adjudication, grounds),
        signals=alarms(case.assessment),
        lead=lead(case),
    )


def _ground(adjudication: Adjudication, group: Group, number: int) -> ProbeOutput | None:
    """Of the names that were looked up unasked, a group rests only on its own."""
    output = adjudication.outputs.get(number)
    if output is None or number != LOOKUP:
        return output
    own = {name for claim in group.claims for name in adjudication.names.get(claim, ())}
    return _narrowed(adjudication, output, [name for name in output.probe.pattern.split() if name in own])


def _narrowed(adjudication: Adjudication, output: ProbeOutput, names: Sequence[str]) -> ProbeOutput:
    probe = replace(output.probe, pattern=" ".join(names))
    return ProbeOutput(output.number, probe, adjudication.batch.prober.run(probe), 0)


def _accuse(adjudication: Adjudication, case: Case, accusation: Accusation) -> Verdict | None:
    prober, text = adjudication.batch.prober, redact(case.claim.text)
    proofs, invented = _proofs(adjudication, accusation, text)
    # False words that are not in the claim mean that the model has mistaken one claim for another.
    if not proofs or not accusation.reason.strip() or not corrections.mentions(accusation.false_part, text):
        return None
    doubts = ["The model also cited something that no probe returned."] if invented else []
    if not any(proof.line or _seeks_the_claim(proof.output, case) for proof in proofs):
        doubts.append("The only evidence is the absence of something that the claim does not name.")
    words = corrections.locate(accusation.false_part, text)
    return Verdict(
        outcome="born_invalid" if origin.never_held(case, proofs, prober) else "decayed",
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


def _proofs(
    adjudication: Adjudication, accusation: Accusation, text: str
) -> tuple[list[citations.Proof], bool]:
    """The citations that check out, and whether any was invented."""
    proofs, invented = [], False
    for citation in accusation.evidence[:MAX_CITATIONS]:
        try:
            proof = citations.check(citation, adjudication.outputs)
        except citations.Invented:
            invented = True
            continue
        if proof and proof.output.probe.tool == "missing":
            proof = _about_the_claim(adjudication, proof.output, text)
        if proof and not _rests_on_a_note(proof, adjudication):
            proofs.append(proof)
    return proofs, invented


def _about_the_claim(adjudication: Adjudication, output: ProbeOutput, text: str) -> citations.Proof | None:
    """One list of names serves many claims. Each keeps those that it has, if it has any."""
    unfound = list(output.result.unfound)
    if output.number == LOOKUP:  # nobody chose these for this claim, so those of others prove nothing
        own = [name for name in missing.names_in([text]) if name in unfound]
    else:
        own = [name for name in unfound if name in text] or unfound
    if not own:
        return None
    narrowed = _narrowed(adjudication, output, own)
    return citations.Proof(narrowed, None) if narrowed.result.lacks else None


def _seeks_the_claim(output: ProbeOutput, case: Case) -> bool:
    """Whether a probe looked for some word of the claim. Anything at all can be shown to be absent."""
    claim = " ".join((*case.claim.context, case.claim.text)).casefold()
    sought = re.findall(r"[^\W_]{2,}", f"{output.probe.pattern} {output.probe.path}".casefold())
    return any(word[:4] in claim for word in sought)


def _rests_on_a_note(proof: citations.Proof, adjudication: Adjudication) -> bool:
    lines = [proof.line] if proof.line else proof.output.lines
    return any(line.number and adjudication.batch.prober.is_note(line.path) for line in lines)


def _keep(adjudication: Adjudication, grounds: Sequence[ProbeOutput]) -> tuple[Measurement, ...]:
    """The probes to re-run. History grows with every commit, so it counts only where nothing else does."""
    prober = adjudication.batch.prober
    chosen = [output for output in grounds if output.probe.tool != "log"] or grounds
    return tuple(dict.fromkeys(prober.keep(output.probe, output.shown) for output in chosen))


def _inherited(adjudication: Adjudication, case: Case) -> tuple[Measurement, ...]:
    """The last verdict's probes, run now. With none, this one would hide it on every branch."""
    prober, last = adjudication.batch.prober, case.last
    if last is None:
        return ()
    return tuple(
        prober.keep(history.follow(prober.repo, kept.probe, last.commit), kept.shown)
        for kept in last.measurements
    )


def _sentence(text: str) -> str:
    return " ".join(redact(text).split())[:MAX_REASON]
