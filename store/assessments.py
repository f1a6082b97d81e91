"""What the rules last made of each claim, and what could change that."""

import json
from collections.abc import Iterable, Mapping

import msgspec

from store import cursors
from store.db import Store, transaction
from store.records import Anchor, Assessment

_decode = msgspec.json.Decoder(Assessment).decode


def save(db: Store, project_id: str, assessments: Mapping[str, Assessment]) -> None:
    with transaction(db):
        cursors.save(db, f"assessed:{project_id}", revision(db, project_id) + 1)
        for claim_id, assessment in assessments.items():
            db.execute("DELETE FROM assessments WHERE claim_id = ?", (claim_id,))
            saved = db.execute(
                """INSERT INTO assessments
                SELECT claim_id, project_id, ?, ? FROM placements WHERE claim_id = ?""",
                (assessment.checked, msgspec.json.encode(assessment), claim_id),
            )
            if not saved.rowcount:
                continue  # the note was edited meanwhile
            watches = [(claim_id, project_id, key) for key in set(assessment.watches)]
            db.executemany("INSERT INTO watches (claim_id, project_id, key) VALUES (?, ?, ?)", watches)
            db.executemany(
                """INSERT INTO anchors SELECT :claim, :kind, :value WHERE NOT EXISTS
                (SELECT 1 FROM anchors WHERE claim_id = :claim AND kind = :kind AND value = :value)""",
                [{"claim": claim_id, "kind": a.kind, "value": a.value} for a in assessment.anchors],
            )


def revision(db: Store, project_id: str) -> int:
    """Grows each time that assessments are saved."""
    return cursors.load(db, f"assessed:{project_id}", int) or 0


def load(db: Store, project_id: str) -> dict[str, Assessment]:
    rows = db.execute("SELECT claim_id, data FROM assessments WHERE project_id = ?", (project_id,))
    return {claim_id: _decode(data) for claim_id, data in rows}


def checked(db: Store, project_id: str) -> dict[str, bool]:
    """For each assessed claim, whether a rule could measure it."""
    rows = db.execute("SELECT claim_id, checked FROM assessments WHERE project_id = ?", (project_id,))
    return {claim_id: bool(flag) for claim_id, flag in rows}


def watching(db: Store, project_id: str, keys: Iterable[str]) -> set[str]:
    """The claims that watch any of these keys."""
    query = "SELECT claim_id FROM watches WHERE project_id = ? AND key IN (SELECT value FROM json_each(?))"
    return {claim_id for (claim_id,) in db.execute(query, (project_id, json.dumps(list(keys))))}


def watched(db: Store, project_id: str, prefix: str = "") -> set[str]:
    """The keys with this prefix that some claim watches."""
    query = "SELECT DISTINCT key FROM watches WHERE project_id = ? AND key >= ? AND key < ?"
    return {key for (key,) in db.execute(query, (project_id, prefix, prefix + "\U0010ffff"))}


def forget(db: Store, claim_ids: Iterable[str]) -> None:
    """Mark claims for assessment. Their alerts stand until then."""
    query = "DELETE FROM assessments WHERE claim_id IN (SELECT value FROM json_each(?))"
    db.execute(query, (json.dumps(list(claim_ids)),))


def unknown(db: Store, project_id: str) -> list[tuple[str, str]]:
    """Each claim with each reason why a check of it could not run."""
    query = """SELECT claim_id, value FROM assessments, json_each(CAST(data AS TEXT), '$.unknown')
        WHERE project_id = ?"""
    return db.execute(query, (project_id,)).fetchall()


def anchors(db: Store, project_id: str) -> list[tuple[str, Anchor]]:
    """What each claim that is in a note now names, with the id of the claim."""
    query = "SELECT claim_id, kind, value FROM placements JOIN anchors USING (claim_id) WHERE project_id = ?"
    return [(claim_id, Anchor(kind, value)) for claim_id, kind, value in db.execute(query, (project_id,))]
