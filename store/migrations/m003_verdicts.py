"""Verdicts and spending."""

from store.migrations.guards import append_only

HISTORY = [
    # Written before the call, at the most it may cost. That sum counts until the call has a bill.
    """CREATE TABLE calls (seq INTEGER PRIMARY KEY, at REAL NOT NULL, day TEXT NOT NULL,
        project_id TEXT NOT NULL, purpose TEXT NOT NULL, model TEXT NOT NULL, reserved_usd REAL NOT NULL)""",
    "CREATE INDEX calls_by_day ON calls (day)",
    *append_only("calls"),
    """CREATE TABLE bills (call INTEGER PRIMARY KEY REFERENCES calls, input_tokens INTEGER NOT NULL,
        cached_tokens INTEGER NOT NULL, output_tokens INTEGER NOT NULL, usd REAL NOT NULL)""",
    *append_only("bills"),
    # `question` is the claim's words and place, which outlive its id: another worktree asks the same one.
    """CREATE TABLE verdicts (seq INTEGER PRIMARY KEY, project_id TEXT NOT NULL, claim_id TEXT NOT NULL,
        question TEXT NOT NULL, data BLOB NOT NULL, at REAL NOT NULL)""",
    "CREATE INDEX verdicts_by_question ON verdicts (project_id, question)",
    *append_only("verdicts"),
]

CURRENT = [
    """CREATE TABLE dockets (claim_id TEXT NOT NULL PRIMARY KEY, project_id TEXT NOT NULL,
        verdict INTEGER REFERENCES verdicts, data BLOB NOT NULL)""",
    "CREATE INDEX dockets_by_project ON dockets (project_id)",
]

STATEMENTS = HISTORY + CURRENT
