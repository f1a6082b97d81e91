"""Small typed values that say how far a job has come."""

from typing import TypeVar

import msgspec

from store.db import Store

T = TypeVar("T")


def load(db: Store, key: str, kind: type[T]) -> T | None:
    """The saved value; None if there is none, or if it no longer has that shape."""
    row = db.execute("SELECT value FROM cursors WHERE key = ?", (key,)).fetchone()
    try:
        return msgspec.json.decode(row[0], type=kind) if row else None
    except msgspec.ValidationError:
        return None


def save(db: Store, key: str, value: object) -> None:
    db.execute("INSERT OR REPLACE INTO cursors VALUES (?, ?)", (key, msgspec.json.encode(value)))
