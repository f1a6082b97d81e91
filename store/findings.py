"""Findings, their confirmations, and what superseded them."""

import re
import time
from collections.abc import Collection, Iterable
from typing import Literal

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from store import cursors
from store.db import Store, transaction
from store.ids import short_id
from store.records import Agent, Anchor, Claim

Kind = Literal["decision", "wall", "measurement", "constraint", "correction", "instruction", "command"]
Source = Literal["user", "tool", "assistant"]


class Finding(Struct, frozen=True, kw_only=True):
    id: str
    project_id: str
    kind: Kind
    text: str
    audited: str = ""  # the part of the text that audits check, where the rest names what does not work
    quote: str
    source: Source
    found_by: str = "rules"  # or the model
    anchors: tuple[Anchor, ...] = ()
    contradicts: tuple[str, ...] = ()  # claim ids
    agent: Agent
    session: str
    transcript: str
    line: int
    turn_id: str
    at: float
    # Worked out on reading:
    confirmations: int = 0
    last_seen: float = 0.0
    superseded: str | None = None  # the reason


def id_of(project_id: str, text: str) -> str:
    """Case, spacing and punctuation around words make no other finding."""
    words = (word.strip(".,;:!?`'\"*") for word in text.casefold().split())
    return short_id("finding", project_id, " ".join(filter(None, words)))


_decode = msgspec.json.Decoder(Finding).decode
_REASON = """(SELECT iif(event = 'superseded', reason, NULL) FROM finding_events
    WHERE finding_id = findings.id ORDER BY seq DESC LIMIT 1)"""
_LIVE = f"{_REASON} IS NULL"
_SELECT = f"""SELECT data, (SELECT count(*) FROM sightings WHERE finding_id = findings.id),
    (SELECT max(at) FROM sightings WHERE finding_id = findings.id), {_REASON} FROM findings"""


def _select(db: Store, clauses: str, *values: object) -> list[Finding]:
    return [
        replace(_decode(data), confirmations=seen - 1, last_seen=last_seen, superseded=reason)
        for data, seen, last_seen, reason in db.execute(f"{_SELECT} {clauses}", values)
    ]


def add(db: Store, finding: Finding) -> bool:
    """Whether it is new. A repeat confirms it, and brings it back if the transcripts had overruled it."""
    with transaction(db):
        added = db.execute(
            """INSERT INTO findings (id, project_id, data)
            SELECT ?1, ?2, ?3 WHERE NOT EXISTS (SELECT 1 FROM findings WHERE id = ?1)""",
            (finding.id, finding.project_id, msgspec.json.encode(finding)),
        )
        if added.rowcount:
            row = (added.lastrowid, f"{finding.text}\n{finding.quote}")
            db.execute("INSERT INTO findings_text (rowid, text) VALUES (?, ?)", row)
        elif (last := _last_event(db, finding.id)) and last[0] == "superseded":
            _, _, by_user, at = last
            if not by_user and at < finding.at:
                _log(db, finding.id, "restored", "stated again", None, by_user=False, at=finding.at)
        confirm(db, finding.id, finding.turn_id, finding.at)
    return bool(added.rowcount)


def confirm(db: Store, finding_id: str, turn_id: str, at: float) -> None:
    db.execute(
        """INSERT INTO sightings SELECT ?1, ?2, ?3
        WHERE NOT EXISTS (SELECT 1 FROM sightings WHERE finding_id = ?1 AND turn_id = ?2)""",
        (finding_id, turn_id, at),
    )


def overrule(db: Store, finding_id: str, reason: str, successor: str | None, at: float) -> None:
    """A later turn, of time `at`, replaced or disproved the finding."""
    if (last := _last_event(db, finding_id)) is None or last[0] != "superseded":
        _log(db, finding_id, "superseded", reason, successor, by_user=False, at=at)


def settle(db: Store, new: Finding, old: Finding) -> None:
    """Of two that cannot both hold, the later stands: a backfill reads the past after the present."""
    loser, winner = (old, new) if new.at >= old.last_seen else (new, old)
    overrule(db, loser.id, f"replaced by {winner.id}", winner.id, max(new.at, old.last_seen))


def supersede(db: Store, finding_id: str, reason: str, correction: str | None = None) -> None:
    """The user's decision. A correction becomes a finding of its own, with the same origin."""
    with transaction(db):
        old, successor = get(db, finding_id), None
        if old is None:
            return
        if correction and (new_id := id_of(old.project_id, correction)) != finding_id:
            now = time.time()
            new = replace(old, id=new_id, text=correction, audited="", anchors=(), contradicts=(), at=now)
            # If the correction was already a live finding, an undo must leave it live.
            if (known := get(db, new_id)) is None or known.superseded is not None:
                successor = new_id
                if not add(db, new):
                    _log(db, new_id, "restored", reason, None)
        _log(db, finding_id, "superseded", reason, successor)


def restore(db: Store, finding_id: str) -> None:
    """Undo `supersede`, its correction included."""
    with transaction(db):
        last = _last_event(db, finding_id)
        if last and last[0] == "superseded":
            _log(db, finding_id, "restored", "undone", None)
            if last[1] and last[2]:
                _log(db, last[1], "superseded", "the correction was undone", None)


def _last_event(db: Store, finding_id: str) -> tuple[str, str | None, bool, float] | None:
    query = "SELECT event, successor, by_user, at FROM finding_events WHERE finding_id = ? ORDER BY seq DESC"
    row: tuple[str, str | None, bool, float] | None = db.execute(f"{query} LIMIT 1", (finding_id,)).fetchone()
    return row


def _log(
    db: Store,
    finding_id: str,
    event: str,
    reason: str,
    successor: str | None,
    by_user: bool = True,
    at: float = 0,
) -> None:
    db.execute(
        "INSERT INTO finding_events VALUES (NULL, ?, ?, ?, ?, ?, ?)",
        (finding_id, event, reason, successor, by_user, at or time.time()),
    )


def get(db: Store, finding_id: str) -> Finding | None:
    """Live or superseded."""
    return next(iter(_select(db, "WHERE id = ?", finding_id)), None)


def is_live(db: Store, finding_id: str) -> bool:
    return bool(db.execute(f"SELECT 1 FROM findings WHERE id = ? AND {_LIVE}", (finding_id,)).fetchone())


def live(db: Store, project_id: str) -> list[Finding]:
    """Oldest first."""
    return _select(db, f"WHERE project_id = ? AND {_LIVE} ORDER BY seq", project_id)


def count(db: Store, *, superseded: bool = False) -> int:
    return int(db.execute(f"SELECT count(*) FROM findings WHERE ? OR {_LIVE}", (superseded,)).fetchone()[0])


def latest(db: Store, project_id: str | None, *, limit: int = -1, superseded: bool = False) -> list[Finding]:
    """The last stored first."""
    chosen = "project_id = ?" if project_id else "? IS NULL"
    return _select(
        db, f"WHERE {chosen} AND (? OR {_LIVE}) ORDER BY seq DESC LIMIT ?", project_id, superseded, limit
    )


def search(
    db: Store, query: str, project_id: str | None = None, *, superseded: bool = False
) -> list[Finding]:
    """Those that hold every word of `query`, or a word that starts so; best first."""
    phrases = [" ".join(words) for part in query.split() if (words := re.findall(r"[^\W_]+", part))]
    return _match(db, " AND ".join(f'"{phrase}"*' for phrase in phrases), project_id, superseded, -1)


def related(db: Store, project_id: str, words: Iterable[str], limit: int) -> list[Finding]:
    """The live findings that share most with these words."""
    terms = " OR ".join(f'"{word}"' for word in words if '"' not in word)
    return _match(db, terms, project_id, False, limit)


def _match(db: Store, terms: str, project_id: str | None, superseded: bool, limit: int) -> list[Finding]:
    if not terms:
        return []
    clauses = f"""JOIN findings_text ON findings_text.rowid = seq WHERE findings_text MATCH ?1
        AND (?2 IS NULL OR findings.project_id = ?2) AND (?3 OR {_LIVE}) ORDER BY rank LIMIT ?4"""
    return _select(db, clauses, terms, project_id, superseded, limit)


def as_claims(db: Store, project_id: str) -> list[Claim]:
    return [
        Claim(key=f.id, kind="sentence", text=f.audited or f.text, finding_id=f.id, first_seen=f.at)
        for f in live(db, project_id)
    ]


def remembered(db: Store, project_id: str) -> set[str]:
    """The findings that a note now states, so that adding them is no longer proposed."""
    return cursors.load(db, f"remembered:{project_id}", set[str]) or set()


def set_remembered(db: Store, project_id: str, finding_ids: Collection[str]) -> None:
    if set(finding_ids) != remembered(db, project_id):
        cursors.save(db, f"remembered:{project_id}", sorted(finding_ids))
