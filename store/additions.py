"""Proposals to add something to memory."""

import time

import msgspec

from store.db import Store
from store.records import Addition


def propose(db: Store, addition: Addition) -> None:
    """Proposing the same id again changes nothing."""
    db.execute(
        """INSERT INTO additions SELECT ?1, ?2, ?3, ?4
        WHERE NOT EXISTS (SELECT 1 FROM additions WHERE id = ?1)""",
        (addition.id, addition.project_id, msgspec.json.encode(addition), time.time()),
    )


def proposed(db: Store, project_id: str) -> list[Addition]:
    """Every one ever proposed, decided or not, oldest first."""
    rows = db.execute("SELECT data FROM additions WHERE project_id = ? ORDER BY rowid", (project_id,))
    return [msgspec.json.decode(data, type=Addition) for (data,) in rows]
