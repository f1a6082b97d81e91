"""The alerts that stand now, and a log of when each was raised and withdrawn."""

import time
from collections.abc import Collection, Iterable

import msgspec
from msgspec import Struct, structs

from store import claims
from store.db import Store, transaction
from store.records import Alert, Claim, Level, Origin

_decode = msgspec.json.Decoder(Alert).decode
_decode_claim = msgspec.json.Decoder(Claim).decode


class AlertEvent(Struct, frozen=True):
    alert_id: str
    project_id: str
    level: Level
    event: str  # raised or withdrawn
    at: float


def replace(
    db: Store,
    project_id: str,
    origin: Origin,
    alerts: Iterable[Alert],
    *,
    about: Collection[str] | None = None,
) -> None:
    """Make these the origin's alerts: for the whole project, or only for the claim ids in `about`."""
    wanted = {alert.id: alert for alert in alerts}
    with transaction(db):
        query = "SELECT id, level, claim_id FROM alerts WHERE project_id = ? AND origin = ?"
        kept = set()
        for alert_id, level, claim_id in db.execute(query, (project_id, origin)).fetchall():
            if alert_id in wanted and wanted[alert_id].level == level:
                kept.add(alert_id)
            elif about is None or claim_id in about or alert_id in wanted:
                _withdraw(db, alert_id, project_id, level)
        for alert in wanted.values():
            claim = claims.get(db, alert.claim_id) if alert.claim_id else None
            place = (alert.claim_id, claim.line_start) if claim else (None, None)
            if alert.claim_id and not claim:
                continue  # the note was edited meanwhile
            row = (alert.id, project_id, origin, alert.level, *place, msgspec.json.encode(alert))
            db.execute("INSERT OR REPLACE INTO alerts VALUES (?, ?, ?, ?, ?, ?, ?)", row)
            if alert.id not in kept:
                _log(db, alert.id, project_id, alert.level, "raised")


def withdraw_orphans(db: Store, project_id: str) -> None:
    """Withdraw the alerts of the rules whose claims are gone.

    Those of other origins are only hidden, so that they return with their claim at no cost.
    """
    query = """SELECT id, level FROM alerts WHERE project_id = ? AND origin = 'rules'
        AND claim_id NOT IN (SELECT claim_id FROM placements)"""
    for alert_id, level in db.execute(query, (project_id,)).fetchall():
        _withdraw(db, alert_id, project_id, level)


def _withdraw(db: Store, alert_id: str, project_id: str, level: Level) -> None:
    db.execute("DELETE FROM alerts WHERE id = ?", (alert_id,))
    _log(db, alert_id, project_id, level, "withdrawn")


def _log(db: Store, alert_id: str, project_id: str, level: Level, event: str) -> None:
    query = "INSERT INTO alert_events (alert_id, project_id, level, event, at) VALUES (?, ?, ?, ?, ?)"
    db.execute(query, (alert_id, project_id, level, event, time.time()))


def raised(db: Store, project_id: str) -> list[Alert]:
    """Every origin's alerts, each at the lines where its claim stands now."""
    rows = db.execute(
        """SELECT alerts.data, claim_line, placements.data FROM alerts LEFT JOIN placements USING (claim_id)
        WHERE alerts.project_id = ? AND (claim_id IS NULL OR placements.data IS NOT NULL)""",
        (project_id,),
    )
    return [_follow(_decode(data), line, claim) for data, line, claim in rows]


def stale_claims(db: Store, project_id: str) -> set[str]:
    """The claims that the rules have proven stale."""
    query = "SELECT claim_id FROM alerts WHERE project_id = ? AND origin = 'rules' AND level = 'stale'"
    return {claim_id for (claim_id,) in db.execute(query, (project_id,))}


def _follow(alert: Alert, claim_line: int | None, claim_data: bytes | None) -> Alert:
    if claim_data is None or claim_line is None or alert.line_start is None or alert.line_end is None:
        return alert
    claim = _decode_claim(claim_data)
    shift = claim.line_start - claim_line
    return structs.replace(
        alert, file=claim.file, line_start=alert.line_start + shift, line_end=alert.line_end + shift
    )


def events(db: Store) -> list[AlertEvent]:
    """Oldest first."""
    rows = db.execute("SELECT alert_id, project_id, level, event, at FROM alert_events ORDER BY seq")
    return [AlertEvent(*row) for row in rows]
