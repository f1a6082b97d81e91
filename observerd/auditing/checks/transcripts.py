"""Brings what the transcripts showed to the review queue."""

from collections.abc import Sequence

from observerd.auditing.checks import conflicts, misled
from observerd.observer import proposals
from signals.claim_set import ClaimSet
from store import alerts, findings
from store.db import Store

RULES = {
    misled.RULE: "An agent followed the claim, and what it names was not there.",
    conflicts.RULE: "A finding from a transcript and a note say opposite things.",
}


def refresh(db: Store, claim_sets: Sequence[ClaimSet], *, propose: bool = True) -> None:
    """`scenes` are all those of one project, after the rules have assessed them."""
    if not claim_sets:
        return
    project_id = claim_sets[0].project.id
    live = findings.live(db, project_id)
    raised = [*misled.alerts(db, claim_sets), *conflicts.alerts(claim_sets, live)]
    alerts.replace(db, project_id, "transcript", raised)
    if propose:
        proposals.propose(db, claim_sets, live)
