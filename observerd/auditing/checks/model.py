"""Keeps a model's earlier verdicts true to the code. Running their probes again calls no model."""

from adjudicator import alerts, recheck
from adjudicator.probes.prober import Prober
from observerd.auditing.checks.check import Audit, Result
from store import assessments

RULES = {
    name: f"A model measured the claim, and found it {outcome}." for outcome, name in alerts.RULES.items()
}


def run(audit: Audit) -> Result:
    assessed = assessments.load(audit.db, audit.project.id)
    raised, about = [], set()
    for claim_set in audit.claim_sets:
        if claim_set.repo and claim_set.claims:
            prober = Prober(claim_set, claim_set.repo)
            cases = recheck.update(audit.db, prober, assessed)
            raised += alerts.of_verdicts(prober, cases)
            about |= {case.claim.id for case in cases}
    return Result(raised, about)
