"""What a lesson cost, commands that keep failing, notes that the user disputes, and search in CJK text."""

import json
import sqlite3

from store.migrations.guards import append_only
from store.migrations.redacting import FindSecrets
from store.searching import spaced

STATEMENTS = [
    "ALTER TABLE sightings ADD COLUMN failures INTEGER NOT NULL DEFAULT 0",
    "ALTER TABLE sightings ADD COLUMN by_user INTEGER NOT NULL DEFAULT 0",
    """CREATE TABLE failed_commands (project_id TEXT NOT NULL, fault TEXT NOT NULL, turn_id TEXT NOT NULL,
        data BLOB NOT NULL, PRIMARY KEY (project_id, fault, turn_id))""",
    *append_only("failed_commands", ("project_id", "fault", "turn_id")),
    """CREATE TABLE disputes (project_id TEXT NOT NULL, claim_id TEXT NOT NULL, turn_id TEXT NOT NULL,
        data BLOB NOT NULL, PRIMARY KEY (project_id, claim_id, turn_id))""",
    *append_only("disputes", ("project_id", "claim_id", "turn_id")),
]


def rewrite(db: sqlite3.Connection, find_secrets: FindSecrets) -> None:
    db.execute("INSERT INTO findings_text (findings_text) VALUES ('delete-all')")
    for seq, data in db.execute("SELECT seq, data FROM findings").fetchall():
        finding = json.loads(data)
        text = spaced(f"{finding['text']}\n{finding['quote']}")
        db.execute("INSERT INTO findings_text (rowid, text) VALUES (?, ?)", (seq, text))
