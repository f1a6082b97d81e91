"""Holds the new text of proposals to the checks of `signals.edits`, whoever wrote it."""

from collections.abc import Sequence

from signals.claim_set import ClaimSet
from signals.edits import checks
from signals.edits.checks import Outcome
from store.decisions import Proposal


def measure(claim_sets: Sequence[ClaimSet], proposals: Sequence[Proposal]) -> dict[str, Outcome]:
    """By id, for the proposals that write new text in the place of a claim."""
    outcomes: dict[str, Outcome] = {}
    for claim_set in claim_sets:
        claims = {claim.id: claim for claim in claim_set.claims}
        edits = {
            one.id: checks.for_alerts(claims[one.claim.id], one.fix, one.block, [one.alert])
            for one in proposals
            if one.fix and one.alert and one.claim and one.claim.id in claims
        }
        outcomes |= zip(edits, checks.check(claim_set, list(edits.values())), strict=True)
    return outcomes
