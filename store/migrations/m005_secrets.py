"""Redacts what earlier formats stored. Every id stays. `traces` then clears the old bytes from the files."""

import json
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from store.ids import digest, short_id
from store.migrations.redacting import TRACES_LEFT, FindSecrets
from store.migrations.scrubbing import MARK, Scrubber

STATEMENTS: list[str] = []

_TEXT = [("notes", "text"), ("claims", "text"), ("finding_events", "reason"), ("stumbles", "subject")]
_JSON = [
    *((table, "data") for table in ("placements", "alerts", "additions", "findings", "stumbles")),
    *((table, "data") for table in ("verdicts", "dockets", "decisions")),
    ("cursors", "value"),
    ("cache", "value"),
]


def rewrite(db: sqlite3.Connection, find_secrets: FindSecrets) -> None:
    redact_rows(db, find_secrets)
    db.execute("INSERT OR REPLACE INTO cursors VALUES (?, CAST('true' AS BLOB))", (TRACES_LEFT,))


def redact_rows(db: sqlite3.Connection, find_secrets: FindSecrets) -> None:
    """Inside the caller's transaction, for a store or a backup of any format up to this one."""
    tables = {name for (name,) in db.execute("SELECT name FROM sqlite_master WHERE type = 'table'")}
    scrubber = Scrubber(find_secrets)
    with _unguarded(db):
        _drop_what_audits_work_out(db)
        # The first pass learns the secrets, which the second also finds where nothing marks them.
        for _ in range(2):
            for table, column in _TEXT:
                if table in tables:
                    _update(db, table, column, scrubber.text)
            for table, column in _JSON:
                if table in tables:
                    _update(db, table, column, scrubber.blob)
            if not scrubber.knows_parts:
                break
        _drop_hidden_anchors(db)
        # The next audit reads these notes again: what is hidden of a line must be what review finds there.
        db.execute("UPDATE notes SET digest = 'redacted' WHERE instr(text, ?)", (MARK,))
        if "findings" in tables:
            _index_findings(db)
        if "dockets" in tables:
            _keep_verdicts(db)
        if "decisions" in tables:
            _keep_rejections(db)


@contextmanager
def _unguarded(db: sqlite3.Connection) -> Iterator[None]:
    """The triggers go and return within one transaction, so nothing ever sees the store without them."""
    triggers = db.execute("SELECT name, sql FROM sqlite_master WHERE type = 'trigger'").fetchall()
    for name, _ in triggers:
        db.execute(f'DROP TRIGGER "{name}"')
    yield
    for _, statement in triggers:
        db.execute(statement)


def _drop_what_audits_work_out(db: sqlite3.Connection) -> None:
    """These hold words of notes and code, in keys and in binary forms. Replies that were paid for stay."""
    db.execute("DELETE FROM cache WHERE namespace NOT IN ('hearing-replies-1', 'advice', 'breaches')")
    db.execute("DELETE FROM cursors WHERE key LIKE 'follow-up:%'")
    for table in ("watches", "assessments", "problems"):
        db.execute(f"DELETE FROM {table}")


def _update(db: sqlite3.Connection, table: str, column: str, scrub: Callable[[Any], object]) -> None:
    rows = db.execute(f"SELECT rowid, {column} FROM {table}")
    changed = [(new, rowid) for rowid, old in rows if (new := scrub(old)) != old]
    # Two stumbles of one turn may differ by their secrets alone.
    db.executemany(f"UPDATE OR REPLACE {table} SET {column} = ? WHERE rowid = ?", changed)


def _drop_hidden_anchors(db: sqlite3.Connection) -> None:
    db.execute(
        """DELETE FROM anchors WHERE EXISTS (SELECT 1 FROM claims
        WHERE id = claim_id AND instr(text, ?) AND NOT instr(text, value))""",
        (MARK,),
    )


def _index_findings(db: sqlite3.Connection) -> None:
    db.execute("INSERT INTO findings_text (findings_text) VALUES ('delete-all')")
    db.execute(
        """INSERT INTO findings_text (rowid, text) SELECT seq, json_extract(CAST(data AS TEXT), '$.text')
        || char(10) || json_extract(CAST(data AS TEXT), '$.quote') FROM findings"""
    )


def _keep_verdicts(db: sqlite3.Connection) -> None:
    """A question is a hash of the claim as redacted. An empty one is filled in, and buys no new verdict."""
    db.execute(
        """UPDATE dockets SET data = CAST(json_set(CAST(data AS TEXT), '$.question', '') AS BLOB)
        WHERE claim_id IN (SELECT claim_id FROM placements WHERE instr(CAST(data AS TEXT), ?))""",
        (MARK,),
    )


def _keep_rejections(db: sqlite3.Connection) -> None:
    """A decision holds for a hash of the alert's grounds, which are now redacted."""
    for decision_id, data in db.execute("SELECT id, data FROM decisions").fetchall():
        for proposal in json.loads(data)["proposals"]:
            if alert := proposal["alert"]:
                db.execute(
                    """UPDATE decision_proposals SET evidence_hash = ?
                    WHERE decision_id = ? AND proposal_id = ?""",
                    (_evidence_hash(alert), decision_id, proposal["id"]),
                )
                _cover_new_ids(db, decision_id, alert)


def _cover_new_ids(db: sqlite3.Connection, decision_id: str, alert: dict[str, Any]) -> None:
    """An alert's id is a hash of its subject, so one whose subject held a secret is raised under a new id."""
    start, mark, _ = alert["subject"].partition(MARK)
    if not mark or not alert["claim_id"]:
        return
    subjects = {alert["subject"]}
    if alert["origin"] == "model":  # its subject is the start of a verdict's, which may now be cut elsewhere
        rows = db.execute("SELECT data FROM verdicts WHERE claim_id = ?", (alert["claim_id"],))
        ruled = (" ".join(json.loads(data).get("subject", "").split()).strip("`")[:80] for (data,) in rows)
        subjects |= {subject for subject in ruled if subject.startswith(start)}
    for subject in subjects:
        new_id = short_id(alert["claim_id"], alert["rule"], subject)
        row = (decision_id, new_id, _evidence_hash(alert | {"subject": subject}))
        db.execute("INSERT INTO decision_proposals VALUES (?, ?, ?)", row)


def _evidence_hash(alert: dict[str, Any]) -> str:
    """`Alert.evidence_hash`, as this format has it."""
    places = sorted(digest(item["path"], item["text"]) for item in alert["evidence"])
    grounds = (alert[name] or "" for name in ("rule", "level", "subject", "broke_in", "fix"))
    return digest(*grounds, *places)
