"""Reads one table of another tool's SQLite file, without changing the file or its folder."""

import os
import sqlite3
from contextlib import closing
from pathlib import Path

from store.errors import UserError

MAGIC = "SQLite format 3\0"


def read_rows(path: Path, table: str) -> list[dict[str, object]]:
    real = Path(os.path.realpath(path))
    # Even a read-only connection leaves -wal and -shm files behind, unless it is told that none writes.
    in_use = any(os.path.exists(f"{real}{ending}") for ending in ("-wal", "-journal"))
    try:
        with closing(sqlite3.connect(f"{real.as_uri()}?mode=ro&immutable={int(not in_use)}", uri=True)) as db:
            db.text_factory = lambda data: data.decode("utf-8", "replace")
            db.execute("PRAGMA trusted_schema = OFF")
            name = _own_name(db, path, table).replace('"', '""')
            rows = db.execute(f'SELECT * FROM "{name}"')
            columns = [column[0] for column in rows.description]
            return [dict(zip(columns, row, strict=True)) for row in rows]
    except sqlite3.Error as error:
        hint = "Close the program that writes it, or export it again."
        raise UserError(f"{path} cannot be read as an SQLite database: {error}.", hint=hint) from error


def _own_name(db: sqlite3.Connection, path: Path, table: str) -> str:
    """The name as the database spells it: what the user typed never reaches SQL."""
    names = [str(name) for (name,) in db.execute("SELECT name FROM sqlite_master WHERE type = 'table'")]
    for name in names:
        if name.lower() == table.lower():
            return name
    hint = f"Choose one with --table: {', '.join(names[:20])}." if names else "It has no tables at all."
    raise UserError(f"{path} has no table {table!r}.", hint=hint)
