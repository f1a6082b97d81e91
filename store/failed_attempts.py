"""Times when an agent tried a path, script or program that was not there."""

from typing import Literal

import msgspec
from msgspec import Struct

from store.db import Store

Missing = Literal["path", "script", "program"]


class FailedAttempt(Struct, frozen=True, kw_only=True):
    kind: Missing
    subject: str  # as the agent typed it
    cwd: str
    at: float
    transcript: str
    line: int
    loaded: tuple[str, ...]  # the notes that the agent had been given, where the transcript says
    named_in: tuple[str, ...]  # those of them that were seen to name the subject


def add(db: Store, project_id: str, turn_id: str, attempt: FailedAttempt) -> None:
    db.execute(
        """INSERT INTO stumbles SELECT ?1, ?2, ?3, ?4, ?5
        WHERE NOT EXISTS (SELECT 1 FROM stumbles WHERE turn_id = ?1 AND subject = ?2)""",
        (turn_id, attempt.subject, project_id, attempt.at, msgspec.json.encode(attempt)),
    )


def latest(db: Store, project_id: str, limit: int = 2_000) -> list[FailedAttempt]:
    """Newest first."""
    query = "SELECT data FROM stumbles WHERE project_id = ? ORDER BY at DESC LIMIT ?"
    rows = db.execute(query, (project_id, limit))
    return [msgspec.json.decode(data, type=FailedAttempt) for (data,) in rows]
