"""Rewrites that await approval."""

from store.migrations.guards import append_only

STATEMENTS = [
    """CREATE TABLE drafts (seq INTEGER PRIMARY KEY, project_id TEXT NOT NULL, proposal_id TEXT NOT NULL,
        data BLOB NOT NULL)""",
    "CREATE INDEX drafts_by_proposal ON drafts (project_id, proposal_id)",
    *append_only("drafts"),
]
