"""Claims of which the user said, in a conversation, that they are wrong."""

import msgspec
from msgspec import Struct

from store.db import Store


class Dispute(Struct, frozen=True):
    claim_id: str
    quote: str  # the user's words, redacted
    transcript: str
    line: int
    turn_id: str
    at: float  # when it was stored


def add(db: Store, project_id: str, dispute: Dispute) -> None:
    db.execute(
        """INSERT INTO disputes SELECT ?1, ?2, ?3, ?4
        WHERE NOT EXISTS (SELECT 1 FROM disputes WHERE project_id = ?1 AND claim_id = ?2 AND turn_id = ?3)""",
        (project_id, dispute.claim_id, dispute.turn_id, msgspec.json.encode(dispute)),
    )


def latest(db: Store, project_id: str) -> dict[str, Dispute]:
    """By claim id."""
    rows = db.execute(
        "SELECT claim_id, data FROM disputes WHERE project_id = ? ORDER BY rowid", (project_id,)
    )
    return {claim_id: msgspec.json.decode(data, type=Dispute) for claim_id, data in rows}
