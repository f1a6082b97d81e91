"""Projects, notes, claims and alerts."""

from store.migrations.guards import append_only

HISTORY = [
    # One row for each version of a note. An empty digest records that the file went away.
    """CREATE TABLE notes (seq INTEGER PRIMARY KEY, project_id TEXT NOT NULL, file TEXT NOT NULL,
        digest TEXT NOT NULL, text TEXT NOT NULL, seen_at REAL NOT NULL)""",
    "CREATE INDEX notes_by_file ON notes (project_id, file, seq)",
    *append_only("notes"),
    """CREATE TABLE claims (id TEXT NOT NULL PRIMARY KEY, project_id TEXT NOT NULL, key TEXT NOT NULL,
        kind TEXT NOT NULL, text TEXT NOT NULL, first_seen REAL NOT NULL)""",
    "CREATE INDEX claims_by_key ON claims (project_id, key)",
    *append_only("claims", ("id",)),
    """CREATE TABLE claim_events (seq INTEGER PRIMARY KEY, claim_id TEXT NOT NULL, event TEXT NOT NULL,
        source TEXT NOT NULL, at REAL NOT NULL)""",
    "CREATE INDEX claim_events_by_claim ON claim_events (claim_id)",
    *append_only("claim_events"),
    """CREATE TABLE anchors (claim_id TEXT NOT NULL, kind TEXT NOT NULL, value TEXT NOT NULL,
        PRIMARY KEY (claim_id, kind, value))""",
    *append_only("anchors", ("claim_id", "kind", "value")),
    """CREATE TABLE alert_events (seq INTEGER PRIMARY KEY, alert_id TEXT NOT NULL, project_id TEXT NOT NULL,
        level TEXT NOT NULL, event TEXT NOT NULL, at REAL NOT NULL)""",
    *append_only("alert_events"),
    """CREATE TABLE additions (id TEXT NOT NULL PRIMARY KEY, project_id TEXT NOT NULL, data BLOB NOT NULL,
        at REAL NOT NULL)""",
    *append_only("additions", ("id",)),
]

# The present, which can be worked out again and so may change.
CURRENT = [
    """CREATE TABLE projects (id TEXT NOT NULL PRIMARY KEY, root TEXT NOT NULL, common_dir TEXT,
        missing INTEGER NOT NULL DEFAULT 0)""",
    """CREATE TABLE placements (claim_id TEXT NOT NULL PRIMARY KEY, project_id TEXT NOT NULL,
        source TEXT NOT NULL, line INTEGER NOT NULL, data BLOB NOT NULL)""",
    "CREATE INDEX placements_by_source ON placements (project_id, source)",
    """CREATE TABLE assessments (claim_id TEXT NOT NULL PRIMARY KEY REFERENCES placements ON DELETE CASCADE,
        project_id TEXT NOT NULL, checked INTEGER NOT NULL, data BLOB NOT NULL)""",
    "CREATE INDEX assessments_by_project ON assessments (project_id, checked)",
    # The columns are in the key's order: otherwise the integrity check of SQLite 3.40 reports false faults.
    """CREATE TABLE watches (project_id TEXT NOT NULL, key TEXT NOT NULL,
        claim_id TEXT NOT NULL REFERENCES assessments ON DELETE CASCADE,
        PRIMARY KEY (project_id, key, claim_id)) WITHOUT ROWID""",
    "CREATE INDEX watches_by_claim ON watches (claim_id)",
    """CREATE TABLE alerts (id TEXT NOT NULL PRIMARY KEY, project_id TEXT NOT NULL, origin TEXT NOT NULL,
        level TEXT NOT NULL, claim_id TEXT, claim_line INTEGER, data BLOB NOT NULL)""",
    "CREATE INDEX alerts_by_origin ON alerts (project_id, origin)",
    """CREATE TABLE cache (namespace TEXT NOT NULL, key TEXT NOT NULL, value BLOB NOT NULL,
        PRIMARY KEY (namespace, key))""",
    "CREATE TABLE cursors (key TEXT NOT NULL PRIMARY KEY, value BLOB NOT NULL)",
    """CREATE TABLE problems (job TEXT NOT NULL, source TEXT NOT NULL, message TEXT NOT NULL,
        hint TEXT NOT NULL, PRIMARY KEY (job, source, message))""",
]

STATEMENTS = HISTORY + CURRENT
