"""Brings what the transcripts showed to the review queue."""

from observerd.auditing.checks import conflicts, misled
from observerd.auditing.checks.check import Audit, Result
from observerd.observer import proposals
from store import findings

RULES = {
    misled.RULE: "An agent followed the claim, and what it names was not there.",
    conflicts.RULE: "A finding from a transcript and a note say opposite things.",
}


def run(audit: Audit) -> Result:
    live = findings.live(audit.db, audit.project.id)
    if audit.config.observer.propose_additions:
        proposals.propose(audit.db, audit.claim_sets, live)
    return Result([*misled.alerts(audit.db, audit.claim_sets), *conflicts.alerts(audit.claim_sets, live)])
