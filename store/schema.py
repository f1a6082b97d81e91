"""Brings a store up to the current format."""

import importlib
import os
import sqlite3
from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path
from typing import TypeAlias

from store.errors import UserError

MIGRATIONS = ("m001_notes", "m002_transcripts", "m003_verdicts", "m004_decisions", "m005_secrets")
FORMAT = len(MIGRATIONS)

# The kind, start and end of each secret in a text. It is handed in, because it lives in a layer above.
FindSecrets: TypeAlias = Callable[[str], Sequence[tuple[str, int, int]]]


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
        for statement in importlib.import_module(f"store.migrations.{name}").STATEMENTS:
            db.execute(statement)
    db.execute(f"PRAGMA user_version = {FORMAT}")


def _back_up(path: Path, backup: Path) -> None:
    partial = backup.with_suffix(".partial")
    os.close(os.open(partial, os.O_CREAT | os.O_WRONLY | os.O_TRUNC, 0o600))
    with closing(sqlite3.connect(path)) as source, closing(sqlite3.connect(partial)) as target:
        source.backup(target)
    partial.replace(backup)
