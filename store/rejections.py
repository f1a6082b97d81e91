"""Further grounds that a rejection covers."""

from store.db import Store


def extend(db: Store, decision_id: str, proposal_id: str, evidence_hash: str) -> None:
    db.execute(
        """INSERT INTO decision_proposals (decision_id, proposal_id, evidence_hash) SELECT ?1, ?2, ?3
        EXCEPT SELECT decision_id, proposal_id, evidence_hash FROM decision_proposals
        WHERE decision_id = ?1""",
        (decision_id, proposal_id, evidence_hash),
    )
