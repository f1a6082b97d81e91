"""What each claim names. `assessments.save` records it."""

from store.db import Store
from store.records import Anchor


def of_project(db: Store, project_id: str) -> list[tuple[str, Anchor]]:
    """With the id of its claim, for the claims that are in a note now."""
    query = "SELECT claim_id, kind, value FROM placements JOIN anchors USING (claim_id) WHERE project_id = ?"
    return [(claim_id, Anchor(kind, value)) for claim_id, kind, value in db.execute(query, (project_id,))]
