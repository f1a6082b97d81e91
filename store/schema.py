"""Brings a store up to the current format."""

import importlib
import os
import sqlite3
from contextlib import closing
from pathlib import Path

from store.errors import UserError
from store.migrations.redacting import TRACES_LEFT, FindSecrets

MIGRATIONS = (
    "m001_notes",
    "m002_transcripts",
    "m003_verdicts",
    "m004_decisions",
    "m005_secrets",
    "m006_lessons",
    "m007_drafts",
)
FORMAT = len(MIGRATIONS)


def stored_format(db: sqlite3.Connection, path: Path) -> int:
    """The store's format number. A newer one is refused, before anything is written."""
    found: int = db.execute("PRAGMA user_version").fetchone()[0]
    if found > FORMAT:
        raise UserError(
            f"The store {path} has format {found}, newer than this observerd reads ({FORMAT}); "
            "it was left as it is.",
            hint="Upgrade observerd, or set OBSERVERD_HOME to another folder.",
        )
    return found


def migrate(db: sqlite3.Connection, path: Path, find_secrets: FindSecrets | None) -> None:
    """Apply the missing steps inside the caller's transaction, after a backup."""
    found = stored_format(db, path)  # again: another process may have won the race for the lock
    if 0 < found < FORMAT:
        _back_up(path, path.with_name(f"{path.name}.format-{found}.bak"))
    for name in MIGRATIONS[found:]:
        step = importlib.import_module(f"store.migrations.{name}")
        for statement in step.STATEMENTS:
            db.execute(statement)
        if found and hasattr(step, "rewrite"):  # a step that changes the rows of an existing store
            assert find_secrets is not None
            step.rewrite(db, find_secrets)
    db.execute(f"PRAGMA user_version = {FORMAT}")


def finish(db: sqlite3.Connection, path: Path, find_secrets: FindSecrets | None) -> None:
    """Do what an upgrade cannot do inside its transaction. After a kill, the next start takes it up."""
    if find_secrets and db.execute("SELECT 1 FROM cursors WHERE key = ?", (TRACES_LEFT,)).fetchone():
        from store.migrations.traces import wipe

        wipe(db, path, find_secrets)


def _back_up(path: Path, backup: Path) -> None:
    partial = backup.with_suffix(".partial")
    os.close(os.open(partial, os.O_CREAT | os.O_WRONLY | os.O_TRUNC, 0o600))
    with closing(sqlite3.connect(path)) as source, closing(sqlite3.connect(partial)) as target:
        source.backup(target)
    partial.replace(backup)
