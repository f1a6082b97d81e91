"""Where each project's repository has been. History keeps the paths of its day, and is read through this."""

import time
from collections.abc import Mapping
from typing import Any

import msgspec
from msgspec import Struct

from store import cursors
from store.db import Store

Renames = Mapping[str, str]  # from an old file or folder to the new one
_PATH_FIELDS = ("file", "path", "note")
_CURSORS_BY_PATH = ("audit", "ignores", "named-notes")


class Mark(Struct, frozen=True):
    """What the file system knows of a git directory."""

    device: int
    inode: int
    dates: dict[str, int]


class Move(Struct, frozen=True, kw_only=True):
    old: str
    new: str
    memory: dict[str, str]  # the old place's auto-memory folder to the new one's. It does not move by itself
    last_decision: int  # the number of the last one made before the move


class Trail(Struct, frozen=True, kw_only=True):
    mark: Mark | None = None
    moves: tuple[Move, ...] = ()
    left: dict[str, float] = {}  # when it was found to have left each earlier place
    # Consent that was taken out of the settings, since something else stands at the path that they named.
    allowed: bool = False


def trail(db: Store, project_id: str) -> Trail:
    return cursors.load(db, f"trail:{project_id}", Trail) or Trail()


def amend(db: Store, project_id: str, **changes: object) -> None:
    cursors.save(db, f"trail:{project_id}", msgspec.structs.replace(trail(db, project_id), **changes))


def trails(db: Store) -> dict[str, Trail]:
    query = "SELECT id, value FROM projects JOIN cursors ON key = 'trail:' || id"
    return {project_id: msgspec.json.decode(data, type=Trail) for project_id, data in db.execute(query)}


def leave(db: Store, project_id: str, root: str) -> None:
    amend(db, project_id, left=trail(db, project_id).left | {root: time.time()})


def record(db: Store, project_id: str, old: str, new: str, memory: Renames) -> None:
    """Note a move, and put the new paths into what describes the present. Call it in a transaction."""
    (last,) = db.execute("SELECT coalesce(max(seq), 0) FROM decisions").fetchone()
    move = Move(old=old, new=new, memory=dict(memory), last_decision=last)
    amend(db, project_id, moves=(*trail(db, project_id).moves, move))
    leave(db, project_id, old)
    renames = {old: new}
    query = "SELECT claim_id, source, data FROM placements WHERE project_id = ?"
    for claim_id, source, data in db.execute(query, (project_id,)).fetchall():
        row = (renamed(source, renames), renamed_in(data, renames), claim_id)
        db.execute("UPDATE placements SET source = ?, data = ? WHERE claim_id = ?", row)
    query = "SELECT id, data FROM alerts WHERE project_id = ?"
    for alert_id, data in db.execute(query, (project_id,)).fetchall():
        db.execute("UPDATE alerts SET data = ? WHERE id = ?", (renamed_in(data, renames), alert_id))
    query = "SELECT file FROM loads WHERE project_id = ?"
    rows = [(renamed(file, renames), project_id, file) for (file,) in db.execute(query, (project_id,))]
    db.executemany("UPDATE OR IGNORE loads SET file = ? WHERE project_id = ? AND file = ?", rows)
    for key in (f"{name}:{project_id}" for name in _CURSORS_BY_PATH):
        value = cursors.load(db, key, object)
        if isinstance(value, dict):
            cursors.save(db, key, {renamed(path, renames): item for path, item in value.items()})
        elif isinstance(value, list):
            cursors.save(db, key, [renamed(path, renames) for path in value])


def renamed(path: str, renames: Renames) -> str:
    """The first of the renames that fits is made."""
    for old, new in renames.items():
        if path == old or path.startswith(f"{old}/"):
            return new + path[len(old) :]
    return path


def renamed_in(record: bytes, renames: Renames) -> bytes:
    """A stored record with its paths renamed. Its text stays as it is."""

    def walk(value: Any, field: str) -> Any:
        if isinstance(value, dict):
            return {name: walk(item, name) for name, item in value.items()}
        if isinstance(value, list):
            return [walk(item, field) for item in value]
        return renamed(value, renames) if field in _PATH_FIELDS and value else value

    return msgspec.json.encode(walk(msgspec.json.decode(record), ""))


def names_of(file: str, moves: tuple[Move, ...]) -> list[str]:
    """Each path that a note has had, the first one first. Ids that were made from one of them still hold."""
    names = [file]
    for move in reversed(moves):
        back = {new: old for old, new in move.memory.items()} | {move.new: move.old}
        names.insert(0, renamed(names[0], back))
    return names
