"""Tells a claim that was never true from one that has decayed, by running its evidence in the past."""

from collections.abc import Sequence

from adjudicator.judge.batch import Case
from adjudicator.judge.citations import Proof
from adjudicator.probes.prober import Prober
from adjudicator.probes.result import Result


def never_held(case: Case, proofs: Sequence[Proof], prober: Prober) -> bool:
    """Whether all the evidence was already there at the commit where the claim was written."""
    written = case.assessment.written_in
    broke_later = any(signal.broke_in for signal in case.assessment.signals if signal.level == "stale")
    if not written or prober.repo.shallow or broke_later:
        return False
    if written == prober.repo.commit:
        return True
    return all(_stood_then(proof, prober, prober.at(written)) for proof in proofs)


def _stood_then(proof: Proof, now: Prober, then: Prober) -> bool:
    output = proof.output
    if output.probe.tool == "read" or not (proof.line and proof.line.number):
        return then.unchanged(now.keep(output.probe, output.shown), now.repo.commit) is True
    # One search often serves many claims, so lines are compared only in the quoted file.
    past = then.run(output.probe)
    same_lines = _texts(past, proof.line.path) == _texts(output.result, proof.line.path)
    none_left = {line.path for line in past.lines} <= {line.path for line in output.result.lines}
    return same_lines and none_left and past.remark == output.result.remark


def _texts(result: Result, path: str) -> list[str]:
    return sorted(line.text for line in result.lines if line.path == path)
