"""Keeps a rejection in force when a claim's words stay and only what is hidden of them changes."""

from collections.abc import Sequence

from msgspec.structs import replace

from signals.secrets import MARK, without_marks
from store import decisions
from store.db import Store
from store.records import Alert, Claim


def carry_rejections(db: Store, project_id: str, before: Sequence[Claim], after: Sequence[Claim]) -> None:
    """A rejection holds for a hash of the alert's grounds, and those may quote the claim."""
    texts = {(claim.file, claim.key): claim.text for claim in after}
    changed = {}
    for claim in before:
        text = texts.get((claim.file, claim.key), claim.text)
        if text != claim.text and MARK in text + claim.text:
            changed[claim.id] = text
    for decision in decisions.in_force(db, "reject", project_id) if changed else ():
        for proposal in decision.proposals:
            if proposal.alert and proposal.claim and proposal.claim.id in changed:
                alert = _reworded(proposal.alert, proposal.claim.text, changed[proposal.claim.id])
                decisions.extend_rejection(db, decision.id, proposal.id, alert.evidence_hash)


def _reworded(alert: Alert, old: str, new: str) -> Alert:
    from signals.text.comparing import merge

    evidence = tuple(replace(item, text=item.text.replace(old, new)) for item in alert.evidence)
    if alert.fix == without_marks(old):
        return replace(alert, evidence=evidence, fix=without_marks(new))
    return replace(alert, evidence=evidence, fix=alert.fix and merge(old, new, alert.fix))
