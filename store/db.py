"""Opens the store, and runs transactions on it."""

import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeAlias

from store import schema
from store.errors import UserError
from store.migrations.redacting import FindSecrets

Store: TypeAlias = sqlite3.Connection
# Not a UserError, so that code which skips bad input cannot swallow it. `explain` words it at the top.
StoreError: TypeAlias = sqlite3.Error

BUSY_SECONDS = 10.0


def connect(path: Path, find_secrets: FindSecrets | None = None) -> Store:
    """Open the store at `path`, creating or upgrading it. Statements commit at once outside `transaction`.

    Only an upgrade from before format 5 needs `find_secrets`.
    """
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    if not path.exists():  # closing a descriptor of an open store would drop this process's locks on it
        os.close(os.open(path, os.O_CREAT | os.O_RDONLY, 0o600))
    db = sqlite3.connect(path, timeout=BUSY_SECONDS, isolation_level=None)
    try:
        found = schema.stored_format(db, path)
        _use_wal(db)
        db.execute("PRAGMA synchronous = NORMAL")
        db.execute("PRAGMA foreign_keys = ON")
        if found < schema.FORMAT:
            with transaction(db):
                schema.migrate(db, path, find_secrets)
        schema.finish(db, path, find_secrets)
    except BaseException:
        db.close()
        raise
    return db


def _use_wal(db: Store) -> None:
    # The switch to WAL ignores the busy timeout.
    deadline = time.monotonic() + BUSY_SECONDS
    while True:
        try:
            db.execute("PRAGMA journal_mode = WAL")
            return
        except sqlite3.OperationalError as error:
            if not error.sqlite_errorname.startswith("SQLITE_BUSY") or time.monotonic() > deadline:
                raise
            time.sleep(0.02)


@contextmanager
def transaction(db: Store, *, durable: bool = False) -> Iterator[None]:
    """All or nothing; a nested use joins the outer one. Keep it short: it holds the write lock.

    Every commit survives a kill. A `durable` one also survives a power cut, at the price of an fsync.
    """
    if db.in_transaction:
        yield
        return
    if durable:
        db.execute("PRAGMA synchronous = FULL")
    db.execute("BEGIN IMMEDIATE")
    try:
        yield
        db.execute("COMMIT")
    except BaseException:
        db.rollback()  # does nothing where SQLite has rolled back already, so the first error is the one seen
        raise
    finally:
        if durable:
            db.execute("PRAGMA synchronous = NORMAL")


def integrity(db: Store) -> str:
    """SQLite's own check of the whole file: `ok`, or the first fault."""
    return str(db.execute("PRAGMA quick_check(1)").fetchone()[0])


def explain(error: StoreError, path: Path) -> UserError | None:
    """The cause and the remedy of a store failure, or None if it is a bug."""
    code = getattr(error, "sqlite_errorname", "")
    if code.startswith(("SQLITE_BUSY", "SQLITE_LOCKED")):
        return UserError(
            f"The store {path} is locked by another program; nothing was lost.",
            hint="Close the program that holds it open for writing, then try again.",
        )
    if code.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
        return UserError(
            f"The store {path} is corrupt ({error}); it was left as it is.",
            hint="Restore it from a backup, or move it aside to start afresh. The archive is not affected.",
        )
    if code.startswith(("SQLITE_FULL", "SQLITE_IOERR", "SQLITE_READONLY", "SQLITE_CANTOPEN", "SQLITE_PERM")):
        return UserError(
            f"The store {path} cannot be written ({error}); nothing was lost.",
            hint="Free space if the disk is full, and check the folder's permissions.",
        )
    return None
