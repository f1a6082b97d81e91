"""Clears what format 5 redacted from free pages, the write-ahead log, backups and logs. Safe to repeat."""

import sqlite3
from contextlib import closing
from pathlib import Path

from store.migrations.m005_secrets import redact_rows
from store.migrations.redacting import TRACES_LEFT, FindSecrets
from store.migrations.scrubbing import Scrubber

_LAST_LEAKY_FORMAT = 4


def wipe(db: sqlite3.Connection, path: Path, find_secrets: FindSecrets) -> None:
    # The store's lock keeps two processes from working on the same backup.
    db.execute("BEGIN IMMEDIATE")
    try:
        for number in range(1, _LAST_LEAKY_FORMAT + 1):
            backup = path.with_name(f"{path.name}.format-{number}.bak")
            _remove(backup.with_suffix(".partial"))
            if backup.exists():
                _redact_backup(backup, find_secrets)
        for log in path.parent.glob("logs/observerd.log*"):
            _redact_log(log, Scrubber(find_secrets))
    finally:
        db.rollback()
    if _compact(db):
        db.execute("DELETE FROM cursors WHERE key = ?", (TRACES_LEFT,))


def _compact(db: sqlite3.Connection) -> bool:
    """Write the file anew. False if a reader still holds the old pages."""
    db.execute("VACUUM")
    busy, _, _ = db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
    return not busy


def _redact_backup(backup: Path, find_secrets: FindSecrets) -> None:
    """It keeps its format, so the release that wrote it can still open it."""
    try:
        with closing(sqlite3.connect(backup, isolation_level=None)) as db:
            db.execute("BEGIN IMMEDIATE")
            if db.execute("PRAGMA user_version").fetchone()[0]:
                redact_rows(db, find_secrets)
            db.execute("COMMIT")
            _compact(db)
    except sqlite3.DatabaseError as error:
        if not error.sqlite_errorname.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
            raise
        _remove(backup)  # it can be neither restored nor redacted


def _remove(database: Path) -> None:
    for suffix in ("-wal", "-shm", "-journal", ""):
        Path(f"{database}{suffix}").unlink(missing_ok=True)


def _redact_log(log: Path, scrubber: Scrubber) -> None:
    """In place, since a running daemon holds the file open."""
    with log.open("r+b") as file:
        old = file.read()
        new = b"\n".join(map(scrubber.blob, old.split(b"\n")))
        if new != old:
            file.seek(0)
            file.write(new)
            file.truncate()
