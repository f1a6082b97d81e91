"""Withdraws a model's finding that two claims contradict each other, once one of them is gone.

`contradictions.py` raises these alerts, when `audit --advice` asks for it.
"""

from observerd.auditing.checks.check import Audit, Result
from observerd.auditing.checks.denials import quoted, statements
from store import alerts

RULES = {"claims-contradict": "A model takes two claims on one subject to contradict each other."}


def run(audit: Audit) -> Result:
    raised = [alert for alert in alerts.raised(audit.db, audit.project.id) if alert.origin == "pairing"]
    claims = [claim for claim_set in audit.claim_sets for claim in statements(claim_set)] if raised else []
    present = {quoted(claim)[1].text for claim in claims}
    return Result([alert for alert in raised if alert.evidence[0].text in present])
