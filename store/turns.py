"""Turns: where each one is, and how much of it a model has read."""

import time
from collections import Counter
from collections.abc import Iterator
from typing import Literal, NamedTuple

from msgspec import Struct

from store import cursors
from store.db import Store, transaction
from store.records import Agent

# When a model first reads for a project, turns older than this are history.
RECENT_SECONDS = 24 * 3600


class Place(NamedTuple):
    id: str  # of its prompt
    last: str  # of its last step: a fork may copy only the end of a turn
    steps: int
    project_id: str  # empty if the transcript names no folder
    at: float
    headless: int  # not bool, nor bytes below: the driver binds those several times more slowly
    continues: int  # the rest of a turn that had seemed finished
    start: int
    stop: int
    line: int
    context: str  # what a reader must know to begin at `start`


class Unread(Struct, frozen=True):
    id: str
    path: str
    agent: Agent
    start: int
    stop: int
    line: int
    context: str
    at: float
    progress: int  # the position up to which a model has read it


class Backlog(Struct):
    """The turns that no model has read, by the reason."""

    pending: int = 0
    history: int = 0
    headless: int = 0
    parked: int = 0


def add(db: Store, transcript: int, place: Place) -> Literal["new", "longer", "known"]:
    """Record a turn once, however many files hold it. Its place follows the latest whole copy."""
    if _insert(db, transcript, place) or (_take_in_its_end(db, place) and _insert(db, transcript, place)):
        return "new"
    longer = db.execute(
        """UPDATE OR IGNORE turns SET last = ?1, steps = ?2, state = 'waiting'
        WHERE id = ?3 AND last != ?1 AND steps < ?2""",
        (place.last, place.steps, place.id),
    ).rowcount
    db.execute(
        """UPDATE turns SET transcript = ?, start = ?, stop = ?, line = ?, context = ?
        WHERE id = ? AND (last = ? OR transcript IS NULL)""",
        (transcript, place.start, place.stop, place.line, place.context, place.id, place.last),
    )
    return "longer" if longer else "known"


def _insert(db: Store, transcript: int, place: Place) -> bool:
    query = """INSERT OR IGNORE INTO turns
        (id, last, steps, project_id, at, headless, continues, start, stop, line, context, transcript)
        VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"""
    return bool(db.execute(query, (*place, transcript)).rowcount)


def _take_in_its_end(db: Store, place: Place) -> bool:
    """The end of this turn may have been stored by itself: from a fork, or after a long pause."""
    query = (
        "UPDATE turns SET last = 'in ' || id, state = 'read', transcript = NULL WHERE last = ? AND continues"
    )
    return not place.continues and bool(db.execute(query, (place.last,)).rowcount)


def expect_many(db: Store) -> None:
    """Keep the indexes of turn ids in memory: the ids are random, so each insert lands on another page."""
    db.execute("PRAGMA cache_size = -30000")


def unplace(db: Store, transcript: int) -> None:
    """The file was rewritten. `add` gives a place back to each turn that is still in it."""
    db.execute("UPDATE turns SET transcript = NULL WHERE transcript = ?", (transcript,))


def count(db: Store) -> int:
    query = "SELECT (SELECT count(*) FROM turns) - (SELECT count(*) FROM turns WHERE continues)"
    return int(db.execute(query).fetchone()[0])


def ids_in(db: Store, project_id: str, path: str) -> set[str]:
    query = """SELECT turns.id FROM transcripts CROSS JOIN turns ON transcript = transcripts.id
        WHERE path = ? AND +project_id = ?"""
    return {turn_id for (turn_id,) in db.execute(query, (path, project_id))}


def unknown_records(db: Store) -> dict[str, int]:
    """How many records of the present transcripts were skipped, by kind."""
    query = """SELECT key, sum(value) FROM transcripts, json_each(skipped)
        WHERE skipped IS NOT NULL AND NOT gone GROUP BY key"""
    return dict(db.execute(query))


def count_loads(db: Store, project_id: str, file: str, times: int) -> None:
    query = "INSERT INTO loads VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET count = count + excluded.count"
    db.execute(query, (project_id, file, times))


def load_counts(db: Store, project_id: str) -> dict[str, int]:
    """By file, how often an agent was given that note."""
    return dict(db.execute("SELECT file, count FROM loads WHERE project_id = ?", (project_id,)))


def history_ends(db: Store, project_id: str) -> float:
    """Turns that ended before this time are read only by a backfill."""
    return cursors.load(db, f"history:{project_id}", float) or time.time() - RECENT_SECONDS


def fix_history(db: Store, project_id: str) -> None:
    """A model starts reading: from now on, no turn becomes history by waiting."""
    if cursors.load(db, f"history:{project_id}", float) is None:
        cursors.save(db, f"history:{project_id}", history_ends(db, project_id))


_PLACED = "turns CROSS JOIN transcripts ON transcript = transcripts.id AND NOT gone"


def projects(db: Store) -> list[str]:
    """The projects that have turns, the one with the latest turn first."""
    query = "SELECT project_id FROM turns WHERE project_id != '' GROUP BY 1 ORDER BY max(at) DESC"
    return [project_id for (project_id,) in db.execute(query)]


def backlog(db: Store, project_ids: list[str], *, headless: bool = False) -> Backlog:
    """`headless` says whether a model may read headless runs."""
    query = f"""SELECT CASE WHEN state = 'parked' THEN 'parked' WHEN headless AND NOT ? THEN 'headless'
        WHEN at < ? THEN 'history' ELSE 'pending' END, count(*) FROM {_PLACED}
        WHERE project_id = ? AND state IN ('waiting', 'parked') GROUP BY 1"""
    counts: Counter[str] = Counter()
    for project_id in project_ids:
        counts.update(dict(db.execute(query, (headless, history_ends(db, project_id), project_id))))
    return Backlog(**counts)


def pending(db: Store, *, headless: bool = False) -> int:
    """How many turns a model would read without a backfill."""
    project_ids = [project_id for (project_id,) in db.execute("SELECT id FROM projects")]
    return backlog(db, project_ids, headless=headless).pending


_UNREAD = f"SELECT turns.id, path, agent, start, stop, line, context, at, progress FROM {_PLACED}"


def unread(db: Store, project_id: str, *, since: float, headless: bool) -> Iterator[Unread]:
    """A conversation at a time, oldest first. No query stays open during a model call."""
    waiting = "project_id = ? AND state = 'waiting' AND headless IN (0, ?) AND at >= ?"
    values = (project_id, headless, since)
    files = f"SELECT transcript FROM {_PLACED} WHERE {waiting} GROUP BY 1 ORDER BY min(at), path"
    page = f"{_UNREAD} WHERE +{waiting} AND transcript = ? AND start > ? ORDER BY start LIMIT 200"
    for (transcript,) in db.execute(files, values).fetchall():
        after = -1
        while rows := [Unread(*row) for row in db.execute(page, (*values, transcript, after))]:
            yield from rows
            after = rows[-1].start


def read_before(db: Store, turn_id: str) -> Unread | None:
    """The turn just before this one, if it is of the same project and a model has read it."""
    query = f"""{_UNREAD} WHERE +state = 'read' AND (transcript, stop, +project_id) =
        (SELECT transcript, start, project_id FROM turns WHERE id = ?)"""
    row = db.execute(query, (turn_id,)).fetchone()
    return Unread(*row) if row else None


def unread_size(db: Store, project_id: str) -> tuple[int, int]:
    """How many turns no model has read, for whatever reason, and how many steps are left of them."""
    query = f"""SELECT count(*) - total(continues), total(max(0, steps - coalesce(gap, progress)))
        FROM {_PLACED} WHERE project_id = ? AND state IN ('waiting', 'parked')"""
    count, steps = db.execute(query, (project_id,)).fetchone()
    return int(count), int(steps)


def agents(db: Store, project_id: str) -> set[Agent]:
    """Those that have worked in the project."""
    query = """SELECT DISTINCT agent FROM turns JOIN transcripts ON transcript = transcripts.id
        WHERE project_id = ?"""
    return {agent for (agent,) in db.execute(query, (project_id,))}


def advance(db: Store, turn_id: str, progress: int, *, finished: bool, gap: int | None = None) -> None:
    """`gap` is the first position that got no usable reply. A turn that ends with a gap is parked."""
    with transaction(db):
        db.execute(
            "UPDATE turns SET progress = ?, gap = coalesce(gap, ?) WHERE id = ?", (progress, gap, turn_id)
        )
        if finished:
            db.execute("UPDATE turns SET state = iif(gap IS NULL, 'read', 'parked') WHERE id = ?", (turn_id,))


def unpark(db: Store, project_id: str) -> None:
    query = """UPDATE turns SET state = 'waiting', progress = gap, gap = NULL
        WHERE project_id = ? AND state = 'parked'"""
    db.execute(query, (project_id,))
