"""Every version of every note."""

import time

from store.db import Store


def record(db: Store, project_id: str, file: str, digest: str, text: str) -> None:
    query = "INSERT INTO notes (project_id, file, digest, text, seen_at) VALUES (?, ?, ?, ?, ?)"
    db.execute(query, (project_id, file, digest, text, time.time()))


def record_gone(db: Store, project_id: str, file: str) -> None:
    record(db, project_id, file, "", "")


def digests(db: Store, project_id: str) -> dict[str, str]:
    """The latest digest of each note that still exists."""
    query = """SELECT file, digest FROM notes
        WHERE seq IN (SELECT max(seq) FROM notes WHERE project_id = ? GROUP BY file) AND digest != ''"""
    return dict(db.execute(query, (project_id,)))


def latest_text(db: Store, project_id: str, file: str) -> str:
    """Redacted; empty if the note is gone."""
    query = "SELECT text FROM notes WHERE project_id = ? AND file = ? ORDER BY seq DESC LIMIT 1"
    return "".join(db.execute(query, (project_id, file)).fetchone() or ())


def versions(db: Store, project_id: str) -> list[tuple[str, str, float]]:
    """The file, its redacted text (empty once it is gone) and when that was seen; oldest first."""
    query = "SELECT file, text, seen_at FROM notes WHERE project_id = ? ORDER BY seq"
    return db.execute(query, (project_id,)).fetchall()


def first_seen(db: Store, project_id: str) -> float:
    """When a note or a finding of the project was first taken in; 0 if none was."""
    query = """SELECT min(at) FROM (SELECT seen_at AS at FROM notes WHERE project_id = ?1 UNION ALL
        SELECT at FROM claim_events JOIN claims ON id = claim_id WHERE project_id = ?1)"""
    return float(db.execute(query, (project_id,)).fetchone()[0] or 0)
