"""Findings, their confirmations, and what superseded them."""

import time
from collections.abc import Collection, Iterable
from typing import Literal, NamedTuple

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from store import cursors, searching
from store.db import Store, transaction
from store.ids import short_id
from store.records import Agent, Anchor, Claim

Kind = Literal["decision", "wall", "measurement", "constraint", "correction", "instruction", "command"]
Source = Literal["user", "tool", "assistant", "pasted"]

_MERGED = "merged into "
_MAX_TERMS = 400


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
    personal: bool = False  # about one person or machine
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


class Sighting(NamedTuple):
    """A turn in which a finding came up."""

    turn_id: str
    at: float
    failures: int = 0  # calls that failed for want of it
    by_user: bool = False


class Tally(NamedTuple):
    """How often a finding came up, and what that cost."""

    turns: int
    conversations: int
    failures: int
    said_by_user: int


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


def add(db: Store, finding: Finding, failures: int = 0) -> bool:
    """Whether it is new. A repeat confirms it, and brings it back if the transcripts had overruled it."""
    with transaction(db):
        added = db.execute(
            """INSERT INTO findings (id, project_id, data)
            SELECT ?1, ?2, ?3 WHERE NOT EXISTS (SELECT 1 FROM findings WHERE id = ?1)""",
            (finding.id, finding.project_id, msgspec.json.encode(finding)),
        )
        survivor = _survivor(db, finding.id)
        if added.rowcount:
            row = (added.lastrowid, searching.spaced(f"{finding.text}\n{finding.quote}"))
            db.execute("INSERT INTO findings_text (rowid, text) VALUES (?, ?)", row)
        elif _was_overruled_before(db, survivor, finding.at):
            _log(db, survivor, "restored", "stated again", None, by_user=False, at=finding.at)
        confirm(db, survivor, Sighting(finding.turn_id, finding.at, failures, finding.source == "user"))
    return bool(added.rowcount)


def confirm(db: Store, finding_id: str, sighting: Sighting) -> None:
    db.execute(
        """INSERT INTO sightings SELECT ?1, ?2, ?3, ?4, ?5
        WHERE NOT EXISTS (SELECT 1 FROM sightings WHERE finding_id = ?1 AND turn_id = ?2)""",
        (_survivor(db, finding_id), *sighting),
    )


def merge(db: Store, kept_id: str, repeat_id: str, at: float) -> None:
    """Two findings say the same. The one that is kept takes over the other's sightings."""
    kept_id = _survivor(db, kept_id)
    if kept_id == repeat_id or not (is_live(db, kept_id) and is_live(db, repeat_id)):
        return
    query = "SELECT turn_id, at, failures, by_user FROM sightings WHERE finding_id = ?"
    with transaction(db):
        for row in db.execute(query, (repeat_id,)).fetchall():
            confirm(db, kept_id, Sighting(*row))
        overrule(db, repeat_id, _MERGED + kept_id, kept_id, at)


def _survivor(db: Store, finding_id: str) -> str:
    """The finding itself, or the one that it was merged into."""
    while (last := _last_event(db, finding_id)) and not last.by_user and last.reason.startswith(_MERGED):
        finding_id = last.reason.removeprefix(_MERGED)
    return finding_id


_SIGHTED_TURNS = "sightings LEFT JOIN turns ON turns.id = turn_id"


def tally(db: Store, finding_id: str) -> Tally:
    query = f"""SELECT count(*), max(1, count(DISTINCT transcript)), total(failures), total(by_user)
        FROM {_SIGHTED_TURNS} WHERE finding_id = ?"""
    return Tally(*map(int, db.execute(query, (finding_id,)).fetchone()))


def agents_of(db: Store, finding: Finding) -> set[Agent]:
    """Those in whose conversations it came up."""
    query = f"""SELECT agent FROM {_SIGHTED_TURNS} JOIN transcripts ON transcripts.id = transcript
        WHERE finding_id = ?"""
    return {finding.agent, *(agent for (agent,) in db.execute(query, (finding.id,)))}


def overrule(db: Store, finding_id: str, reason: str, successor: str | None, at: float) -> None:
    """A later turn, of time `at`, replaced or disproved the finding."""
    if (last := _last_event(db, finding_id)) is None or not last.superseded:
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
        if last and last.superseded:
            _log(db, finding_id, "restored", "undone", None)
            if last.successor and last.by_user:
                _log(db, last.successor, "superseded", "the correction was undone", None)


def _was_overruled_before(db: Store, finding_id: str, moment: float) -> bool:
    last = _last_event(db, finding_id)
    return bool(last and last.superseded and not last.by_user and last.at < moment)


def was_removed_by_user(db: Store, finding_id: str) -> bool:
    last = _last_event(db, finding_id)
    return bool(last and last.superseded and last.by_user)


class _Event(NamedTuple):
    superseded: bool  # or else restored
    reason: str
    successor: str | None
    by_user: bool
    at: float


def _last_event(db: Store, finding_id: str) -> _Event | None:
    query = """SELECT event = 'superseded', reason, successor, by_user, at FROM finding_events
        WHERE finding_id = ? ORDER BY seq DESC LIMIT 1"""
    row = db.execute(query, (finding_id,)).fetchone()
    return _Event(*row) if row else None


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
    phrases = filter(None, map(searching.phrase, query.split()))
    return _match(db, " AND ".join(f"{phrase}*" for phrase in phrases), project_id, superseded, -1)


def related(
    db: Store, project_id: str, words: Iterable[str], limit: int, *, superseded: bool = False
) -> list[Finding]:
    """The findings that share most with these words."""
    terms = dict.fromkeys(searching.phrase(term) for word in words for term in searching.short_terms(word))
    return _match(db, " OR ".join([*filter(None, terms)][:_MAX_TERMS]), project_id, superseded, limit)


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
