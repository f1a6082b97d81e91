"""Review decisions."""

from store.migrations.guards import append_only

STATEMENTS = [
    # A decision that writes files is recorded before the first write, and gets its outcome after the last.
    """CREATE TABLE decisions (seq INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, project_id TEXT NOT NULL,
        kind TEXT NOT NULL, undoes TEXT, at REAL NOT NULL, data BLOB NOT NULL)""",
    "CREATE INDEX decisions_by_undone ON decisions (undoes)",
    *append_only("decisions", ("id",)),
    "CREATE TABLE decision_outcomes (decision_id TEXT NOT NULL PRIMARY KEY, outcome TEXT NOT NULL)",
    *append_only("decision_outcomes", ("decision_id",)),
    """CREATE TABLE decision_proposals (decision_id TEXT NOT NULL, proposal_id TEXT NOT NULL,
        evidence_hash TEXT NOT NULL)""",
    "CREATE INDEX decision_proposals_by_decision ON decision_proposals (decision_id)",
    *append_only("decision_proposals"),
    "CREATE TABLE decision_files (decision_id TEXT NOT NULL, file TEXT NOT NULL)",
    "CREATE INDEX decision_files_by_file ON decision_files (file)",
    *append_only("decision_files"),
    """CREATE VIEW done_decisions AS SELECT decisions.* FROM decisions
        JOIN decision_outcomes ON decision_id = id WHERE outcome = 'done'""",
    """CREATE VIEW standing_decisions AS SELECT * FROM done_decisions AS decision WHERE kind != 'undo'
        AND NOT EXISTS (SELECT 1 FROM done_decisions WHERE undoes = decision.id)""",
]
