"""The transcripts that were seen, and how far each has been read."""

import json
import time
from collections.abc import Iterable, Mapping

from msgspec import Struct

from store.db import Store
from store.records import Agent


class Tailed(Struct, frozen=True, kw_only=True):
    path: str
    agent: Agent
    inode: str
    stamp: str  # changes with the file; empty while there is more to read
    due: float | None  # when to look again though nothing changes
    filter: str  # the project settings under which turns were left out, if any were
    skipped: Mapping[str, int]
    cursor: bytes


_SETTLED = "NOT gone AND (due IS NULL OR due > :now) AND filter IN ('', :filter)"


def stamps(db: Store, filter: str, paths: Iterable[str] | None = None) -> dict[str, str]:
    """By path, the stamp at which a transcript needs no reading; empty if it needs one anyway."""
    chosen = "NOT gone" if paths is None else "path IN (SELECT value FROM json_each(:paths))"
    query = f"SELECT path, iif({_SETTLED}, stamp, '') FROM transcripts WHERE {chosen}"
    return dict(
        db.execute(query, {"now": time.time(), "filter": filter, "paths": json.dumps([*(paths or ())])})
    )


def due(db: Store) -> list[str]:
    """The transcripts whose unfinished last turn has been quiet long enough to count as finished."""
    query = "SELECT path FROM transcripts WHERE due <= ? AND NOT gone"
    return [path for (path,) in db.execute(query, (time.time(),))]


def next_due(db: Store) -> float | None:
    """When `due` will next name a transcript."""
    when: float | None = db.execute("SELECT min(due) FROM transcripts WHERE NOT gone").fetchone()[0]
    return when


def cursor(db: Store, path: str) -> bytes | None:
    row = db.execute("SELECT cursor FROM transcripts WHERE path = ?", (path,)).fetchone()
    return row[0] if row else None


def names_of(db: Store, inode: str) -> list[str]:
    return [path for (path,) in db.execute("SELECT path FROM transcripts WHERE inode = ?", (inode,))]


def rename(db: Store, old: str, new: str) -> None:
    db.execute("UPDATE OR IGNORE transcripts SET path = ?, gone = 0 WHERE path = ?", (new, old))


def mark_gone(db: Store, paths: Iterable[str]) -> None:
    query = "UPDATE transcripts SET gone = 1 WHERE path IN (SELECT value FROM json_each(?))"
    if gone := list(paths):
        db.execute(query, (json.dumps(gone),))


def save(db: Store, tailed: Tailed) -> int:
    """Returns the number by which turns name this transcript."""
    skipped = json.dumps(tailed.skipped) if tailed.skipped else None
    values = (tailed.agent, tailed.inode, tailed.stamp, tailed.due, tailed.filter, skipped, tailed.cursor)
    db.execute(
        """INSERT INTO transcripts (agent, inode, stamp, due, filter, skipped, cursor, path)
        VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (path) DO UPDATE SET gone = 0, inode = excluded.inode,
        stamp = excluded.stamp, due = excluded.due, filter = excluded.filter, skipped = excluded.skipped,
        cursor = excluded.cursor""",
        (*values, tailed.path),
    )
    return int(db.execute("SELECT id FROM transcripts WHERE path = ?", (tailed.path,)).fetchone()[0])


def of_project(db: Store, project_id: str) -> list[tuple[str, Agent]]:
    """The files that hold the project's turns, the one with the oldest turn first."""
    query = """SELECT path, agent FROM turns JOIN transcripts ON transcript = transcripts.id
        WHERE project_id = ? AND NOT gone GROUP BY transcript ORDER BY min(at)"""
    return db.execute(query, (project_id,)).fetchall()


def project_of_folder(db: Store, folder: str) -> str | None:
    row = db.execute("SELECT project_id FROM folders WHERE path = ?", (folder,)).fetchone()
    return row[0] if row else None


def remember_folder(db: Store, folder: str, project_id: str) -> None:
    if project_of_folder(db, folder) != project_id:
        db.execute("INSERT OR REPLACE INTO folders VALUES (?, ?)", (folder, project_id))
