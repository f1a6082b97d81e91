"""Turns a model's reply into verdicts. Whatever does not check out is left unknown."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

from adjudicator.hearing import citations, corrections
from adjudicator.hearing.batch import Case
from adjudicator.hearing.exhibits import Exhibit
from adjudicator.hearing.protocol import Accusation, Group, Reply
from adjudicator.hearing.rounds import Hearing
from signals.secrets import redact
from store.records import Assessment
from store.verdicts import Measurement, Outcome, Verdict

MAX_REASON = 400
MAX_CITATIONS = 8


def alarms(assessment: Assessment) -> tuple[str, ...]:
    """Names the rules' alerts on a claim."""
    return tuple(f"{signal.rule} {signal.subject}" for signal in assessment.signals if signal.level)


def verdicts(hearing: Hearing, reply: Reply) -> dict[int, Verdict]:
    """By the claim's number. A claim with no answer, or with two that disagree, has none."""
    answers: dict[int, list[Verdict | None]] = defaultdict(list)
    for accusation in reply.stale:
        if case := hearing.cases.get(accusation.claim):
            answers[accusation.claim].append(_accuse(hearing, case, accusation))
    groups: dict[Outcome, Sequence[Group]] = {"holds": reply.holds, "unverifiable": reply.unverifiable}
    for outcome, members in groups.items():
        for number, mentions in _by_claim(members).items():
            if case := hearing.cases.get(number):
                answers[number].append(_clear(hearing, case, outcome, mentions))
    agreed = {n: given for n, given in answers.items() if len({v is None or v.accuses for v in given}) == 1}
    return {number: first for number, given in agreed.items() if (first := next(filter(None, given), None))}


def _by_claim(groups: Iterable[Group]) -> dict[int, list[Group]]:
    found = defaultdict(list)
    for group in groups:
        for number in group.claims:
            found[number].append(group)
    return found


def _clear(hearing: Hearing, case: Case, outcome: Outcome, groups: Sequence[Group]) -> Verdict:
    cited = (hearing.exhibits.get(number) for group in groups for number in group.probes)
    grounds = [exhibit for exhibit in cited if exhibit and not exhibit.result.failed]
    unfounded = outcome == "holds" and not any(_is_present(exhibit, hearing) for exhibit in grounds)
    return Verdict(
        outcome="unverifiable" if unfounded else outcome,
        model=hearing.model.label,
        commit=hearing.batch.prober.repo.commit,
        reason="The model cited no measurement for it." if unfounded else _sentence(groups[0].reason),
        measurements=_keep(hearing, grounds) or _inherited(hearing, case),
        signals=alarms(case.assessment),
    )


def _accuse(hearing: Hearing, case: Case, accusation: Accusation) -> Verdict | None:
    prober, text = hearing.batch.prober, redact(case.claim.text)
    proofs, invented = _proofs(hearing, accusation)
    present = [proof for proof in proofs if _is_present(proof.exhibit, hearing)]
    # False words that are not in the claim mean that the model has mistaken one claim for another.
    if not present or not accusation.reason.strip() or not corrections.mentions(accusation.false_part, text):
        return None
    written = None if prober.repo.shallow else case.assessment.written_in
    then = any((proof.exhibit.probe.commit or prober.repo.commit) == written for proof in proofs)
    doubts = ["The model also cited something that no probe returned."] if invented else []
    if not any(proof.line or _seeks_the_claim(proof.exhibit, case) for proof in present):
        doubts.append("The only evidence is the absence of something that the claim does not name.")
    words = corrections.locate(accusation.false_part, text)
    return Verdict(
        outcome=accusation.outcome if then else "decayed",
        model=hearing.model.label,
        commit=prober.repo.commit,
        reason=_sentence(accusation.reason),
        subject=words[0] if words else text,
        fix=corrections.corrected(case.claim, accusation.false_part, accusation.correction, prober.scene),
        evidence=tuple(dict.fromkeys(proof.evidence for proof in proofs)),
        measurements=_keep(hearing, [proof.exhibit for proof in proofs]),
        signals=alarms(case.assessment),
        disputed=bool(doubts),
        remarks=tuple(doubts),
    )


def _proofs(hearing: Hearing, accusation: Accusation) -> tuple[list[citations.Proof], bool]:
    """The citations that check out, and whether any was invented."""
    proofs, invented = [], False
    for citation in accusation.evidence[:MAX_CITATIONS]:
        try:
            proof = citations.check(citation, hearing.exhibits)
        except citations.Invented:
            invented = True
            continue
        if proof and not _rests_on_a_note(proof, hearing):
            proofs.append(proof)
    return proofs, invented


def _seeks_the_claim(exhibit: Exhibit, case: Case) -> bool:
    """Whether a probe looked for some word of the claim. Anything at all can be shown to be absent."""
    claim = " ".join((*case.claim.context, case.claim.text)).casefold()
    sought = re.findall(r"[^\W_]{2,}", f"{exhibit.probe.pattern} {exhibit.probe.path}".casefold())
    return any(word[:4] in claim for word in sought)


def _rests_on_a_note(proof: citations.Proof, hearing: Hearing) -> bool:
    lines = [proof.line] if proof.line else proof.exhibit.lines
    return any(line.number and hearing.batch.prober.is_note(line.path) for line in lines)


def _is_present(exhibit: Exhibit, hearing: Hearing) -> bool:
    return exhibit.probe.commit in ("", hearing.batch.prober.repo.commit)


def _keep(hearing: Hearing, grounds: Sequence[Exhibit]) -> tuple[Measurement, ...]:
    """The probes to re-run. History grows with every commit, so it counts only where nothing else does."""
    prober = hearing.batch.prober
    present = [exhibit for exhibit in grounds if _is_present(exhibit, hearing)]
    chosen = [exhibit for exhibit in present if exhibit.probe.tool != "log"] or present
    return tuple(dict.fromkeys(prober.keep(exhibit.probe, exhibit.shown) for exhibit in chosen))


def _inherited(hearing: Hearing, case: Case) -> tuple[Measurement, ...]:
    """The last verdict's probes, run now. With none, a shrug would hide that verdict on every branch."""
    earlier = case.last.measurements if case.last else ()
    return tuple(hearing.batch.prober.keep(kept.probe, kept.shown) for kept in earlier)


def _sentence(text: str) -> str:
    return " ".join(redact(text).split())[:MAX_REASON]
