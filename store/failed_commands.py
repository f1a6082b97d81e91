"""Commands that could not run, by their fault, with what worked instead where something did."""

import msgspec
from msgspec import Struct

from store.db import Store
from store.findings import Finding, Sighting


class FailedCommand(Struct, frozen=True):
    start: str  # of the command, up to the word that was at fault
    cause: str  # empty if the error gave none
    sighting: Sighting
    advice: Finding | None  # what to report if it recurs

    @property
    def fault(self) -> str:
        return f"{self.cause}: {self.start}"


def add(db: Store, project_id: str, failed: FailedCommand) -> None:
    db.execute(
        """INSERT INTO failed_commands SELECT ?1, ?2, ?3, ?4 WHERE NOT EXISTS
        (SELECT 1 FROM failed_commands WHERE project_id = ?1 AND fault = ?2 AND turn_id = ?3)""",
        (project_id, failed.fault, failed.sighting.turn_id, msgspec.json.encode(failed)),
    )


def count(db: Store, project_id: str, fault: str) -> int:
    query = "SELECT count(*) FROM failed_commands WHERE project_id = ? AND fault = ?"
    return int(db.execute(query, (project_id, fault)).fetchone()[0])


def with_fault(db: Store, project_id: str, fault: str) -> list[FailedCommand]:
    """One for each turn, the first stored first."""
    query = "SELECT data FROM failed_commands WHERE project_id = ? AND fault = ? ORDER BY rowid"
    rows = db.execute(query, (project_id, fault))
    return [msgspec.json.decode(data, type=FailedCommand) for (data,) in rows]
