"""Rewrites that were attached to proposals, and await approval. The latest one counts."""

from collections.abc import Iterable

import msgspec
from msgspec import Struct

from store.db import Store, transaction
from store.records import Block


class Draft(Struct, frozen=True, kw_only=True):
    """Its text is redacted."""

    proposal_id: str
    evidence_hash: str  # of the proposal, when the draft was written
    author: str  # "user", or a model's label
    at: float
    fix: str | None  # replaces the claim, or the block; None records that a model gave nothing usable
    block: Block | None = None
    reason: str = ""  # why there is no fix


_decode = msgspec.json.Decoder(Draft).decode


def add(db: Store, project_id: str, drafts: Iterable[Draft]) -> None:
    rows = [(project_id, draft.proposal_id, msgspec.json.encode(draft)) for draft in drafts]
    with transaction(db):
        db.executemany("INSERT INTO drafts (project_id, proposal_id, data) VALUES (?, ?, ?)", rows)


def of_project(db: Store, project_id: str) -> list[Draft]:
    """Those whose alerts are still raised, oldest first."""
    query = (
        "SELECT data FROM drafts WHERE project_id = ? AND proposal_id IN (SELECT id FROM alerts) ORDER BY seq"
    )
    return [_decode(data) for (data,) in db.execute(query, (project_id,))]
