"""Transcripts, turns and findings."""

from store.migrations.guards import append_only

HISTORY = [
    """CREATE TABLE findings (seq INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, project_id TEXT NOT NULL,
        data BLOB NOT NULL)""",
    "CREATE INDEX findings_by_project ON findings (project_id)",
    *append_only("findings", ("id",)),
    # superseded or restored; the latest one holds.
    """CREATE TABLE finding_events (seq INTEGER PRIMARY KEY, finding_id TEXT NOT NULL, event TEXT NOT NULL,
        reason TEXT NOT NULL, successor TEXT, by_user INTEGER NOT NULL, at REAL NOT NULL)""",
    "CREATE INDEX finding_events_by_finding ON finding_events (finding_id, seq)",
    *append_only("finding_events"),
    # Each turn that states a finding. All but the first are confirmations.
    """CREATE TABLE sightings (finding_id TEXT NOT NULL, turn_id TEXT NOT NULL, at REAL NOT NULL,
        PRIMARY KEY (finding_id, turn_id))""",
    *append_only("sightings", ("finding_id", "turn_id")),
    """CREATE TABLE stumbles (turn_id TEXT NOT NULL, subject TEXT NOT NULL, project_id TEXT NOT NULL,
        at REAL NOT NULL, data BLOB NOT NULL, PRIMARY KEY (turn_id, subject))""",
    "CREATE INDEX stumbles_by_project ON stumbles (project_id, at)",
    *append_only("stumbles", ("turn_id", "subject")),
]

# Cursors and indexes, which may change.
CURRENT = [
    """CREATE VIRTUAL TABLE findings_text USING fts5 (text, content='',
        tokenize='porter unicode61')""",
    """CREATE TABLE transcripts (id INTEGER PRIMARY KEY, path TEXT NOT NULL UNIQUE, agent TEXT NOT NULL,
        inode TEXT NOT NULL, stamp TEXT NOT NULL, due REAL, filter TEXT NOT NULL, skipped TEXT,
        gone INTEGER NOT NULL DEFAULT 0, cursor BLOB NOT NULL)""",
    "CREATE INDEX transcripts_by_inode ON transcripts (inode)",
    "CREATE INDEX transcripts_with_skips ON transcripts (gone) WHERE skipped IS NOT NULL",
    # A turn's place, never its text. `transcript` is NULL once a rewrite has taken the turn away.
    """CREATE TABLE turns (id TEXT NOT NULL UNIQUE, last TEXT NOT NULL UNIQUE, steps INTEGER NOT NULL,
        project_id TEXT NOT NULL, at REAL NOT NULL, headless INTEGER NOT NULL, continues INTEGER NOT NULL,
        start INTEGER NOT NULL, stop INTEGER NOT NULL, line INTEGER NOT NULL, context TEXT NOT NULL,
        transcript INTEGER, state TEXT NOT NULL DEFAULT 'waiting', progress INTEGER NOT NULL DEFAULT 0,
        gap INTEGER)""",
    "CREATE INDEX turns_by_transcript ON turns (transcript)",
    "CREATE INDEX turns_by_state ON turns (project_id, state, headless, at, transcript)",
    "CREATE INDEX turns_that_continue ON turns (continues) WHERE continues",
    """CREATE TABLE loads (project_id TEXT NOT NULL, file TEXT NOT NULL, count INTEGER NOT NULL,
        PRIMARY KEY (project_id, file)) WITHOUT ROWID""",
    # Outlives the folder, so that the last turns of a removed worktree still find their project.
    "CREATE TABLE folders (path TEXT NOT NULL PRIMARY KEY, project_id TEXT NOT NULL) WITHOUT ROWID",
]

STATEMENTS = HISTORY + CURRENT
