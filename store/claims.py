"""Claims: their lasting identity, their history, and where each stands now."""

import itertools
import time
from collections.abc import Mapping, Sequence

import msgspec
from msgspec.structs import replace

from store import moves
from store.db import Store, transaction
from store.ids import digest
from store.records import Claim

FINDINGS = "findings"  # the source of the claims that are findings; any other source is a file

_decode = msgspec.json.Decoder(Claim).decode


def place(db: Store, project_id: str, sources: Mapping[str, Sequence[Claim]]) -> list[Claim]:
    """Make these the claims of each source, and return those that it had.

    Claims that left are superseded; moved ones keep their id.
    """
    with transaction(db):
        before = {(source, c.key): c for source in sources for c in live(db, project_id, source)}
        wanted = {(source, c.key): c for source, claims in sources.items() for c in claims}
        left = {spot: claim for spot, claim in before.items() if spot not in wanted}
        moved = moves.trail(db, project_id).moves
        names = {source: moves.names_of(source, moved) for source in sources}
        movable = {spot[1]: spot for spot in left}
        for (source, key), claim in wanted.items():
            old = before.get((source, key))
            if old is None and key in movable:
                old = left.pop(movable.pop(key))
                _log(db, old.id, "moved", source)
            if old:
                claim_id, first_seen = old.id, old.first_seen
            else:
                claim_id, first_seen = _admit(db, project_id, names[source], claim)
            placed = replace(claim, id=claim_id, first_seen=first_seen)
            if placed != old:
                db.execute(
                    """INSERT INTO placements VALUES (?, ?, ?, ?, ?) ON CONFLICT (claim_id)
                    DO UPDATE SET source = excluded.source, line = excluded.line, data = excluded.data""",
                    (claim_id, project_id, source, claim.line_start, msgspec.json.encode(placed)),
                )
        for (source, _), claim in left.items():
            db.execute("DELETE FROM placements WHERE claim_id = ?", (claim.id,))
            _log(db, claim.id, "superseded", source)
    return list(before.values())


def _admit(db: Store, project_id: str, names: list[str], claim: Claim) -> tuple[str, float]:
    """The id and first sight of a claim that is new to its source, or has come back to it.

    `names` are those that the source has had. The id comes from the first, so a project's move changes none.
    """
    source = names[-1]
    # The first choice of id is taken if this text once stood here and has moved to another note.
    ids = (digest(project_id, names[0], claim.key, str(attempt)) for attempt in itertools.count())
    claim_id = next(candidate for candidate in ids if get(db, candidate) is None)
    if row := db.execute("SELECT first_seen FROM claims WHERE id = ?", (claim_id,)).fetchone():
        _log(db, claim_id, "returned", source)
        return claim_id, row[0]
    first_seen = claim.first_seen or time.time()
    row = (claim_id, project_id, claim.key, claim.kind, claim.text, first_seen)
    db.execute("INSERT INTO claims VALUES (?, ?, ?, ?, ?, ?)", row)
    _log(db, claim_id, "seen", source)
    return claim_id, first_seen


def _log(db: Store, claim_id: str, event: str, source: str) -> None:
    query = "INSERT INTO claim_events (claim_id, event, source, at) VALUES (?, ?, ?, ?)"
    db.execute(query, (claim_id, event, source, time.time()))


def live(db: Store, project_id: str, source: str | None = None) -> list[Claim]:
    """The claims that stand now, in reading order."""
    if source is None:
        rows = db.execute("SELECT data FROM placements WHERE project_id = ?", (project_id,))
    else:
        rows = db.execute(
            "SELECT data FROM placements WHERE project_id = ? AND source = ?", (project_id, source)
        )
    return sorted((_decode(data) for (data,) in rows), key=lambda claim: (claim.file or "", claim.start))


def get(db: Store, claim_id: str) -> Claim | None:
    """The claim, if it still stands."""
    row = db.execute("SELECT data FROM placements WHERE claim_id = ?", (claim_id,)).fetchone()
    return _decode(row[0]) if row else None
