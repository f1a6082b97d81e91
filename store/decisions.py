"""What the user decided in review. An undo is one more decision; nothing here is ever changed."""

from functools import reduce
from typing import Literal

import msgspec
from msgspec import Struct

from store import moves
from store.db import Store, transaction
from store.records import Action, Addition, Alert, Block, Claim

UNAUDITED = "review-unaudited"  # a cursor: by project, the last decision that its claims may not show yet
Kind = Literal["approve", "reject", "snooze", "undo"]


class Proposal(Struct, frozen=True, kw_only=True):
    """An item of the review queue: an alert with an action, or an addition. Its text is redacted."""

    id: str
    project_id: str
    action: Action
    alert: Alert | None = None
    claim: Claim | None = None  # None for an addition, and for an alert on a whole file
    addition: Addition | None = None
    fix: str | None = None  # what approval writes, for the claim or as the addition; "" removes it all
    block: Block | None = None  # what the fix replaces, if that is more than the claim
    author: str | None = None  # who wrote the fix, if it is not the alert's own

    @property
    def evidence_hash(self) -> str:
        return self.alert.evidence_hash if self.alert else ""

    @property
    def file(self) -> str | None:
        if self.addition:
            return self.addition.note
        about = self.claim or self.alert
        return about.file if about else None


class Change(Struct, frozen=True):
    """One file that a decision wrote, by the digests of its bytes. An empty digest: no such file."""

    file: str
    before: str
    after: str
    mode: int  # for a file that has to be made again
    number: int = 0  # of its files in the archive; with none, its place among the decision's changes


class Rewrite(Struct, frozen=True, kw_only=True):
    """What an approval made of one claim. Its text is redacted."""

    claim: Claim
    became: str  # empty if nothing is left of it
    stale: tuple[str, ...]  # the claim's text, or only its false sentences
    proposal_id: str = ""  # empty for a claim that went with another


class Decision(Struct, frozen=True, kw_only=True):
    id: str
    project_id: str
    kind: Kind
    at: float
    proposals: tuple[Proposal, ...]
    changes: tuple[Change, ...] = ()
    rewrites: tuple[Rewrite, ...] = ()
    # Other proposals on the same text. The edit takes them off the queue, but their ids must still work.
    displaced: tuple[Proposal, ...] = ()
    # Decisions of one command are written at once. They share the archive and the digests of the first.
    written_with: str | None = None
    undoes: str | None = None
    until: float | None = None  # the end of a snooze
    brought: dict[str, str] = {}  # the stranded auto-memory that it moved, from old path to new
    renames: tuple[dict[str, str], ...] = ()  # worked out on reading: how its files have moved since

    @property
    def archive_id(self) -> str:
        return self.written_with or self.id


_decode = msgspec.json.Decoder(Decision).decode


def intend(db: Store, decision: Decision) -> None:
    """Record a decision that counts for nothing until `conclude` says that it was done."""
    with transaction(db):
        row = (decision.id, decision.project_id, decision.kind, decision.undoes, decision.at)
        db.execute(
            "INSERT INTO decisions (id, project_id, kind, undoes, at, data) VALUES (?, ?, ?, ?, ?, ?)",
            (*row, msgspec.json.encode(decision)),
        )
        proposals = [(decision.id, proposal.id, proposal.evidence_hash) for proposal in decision.proposals]
        db.executemany("INSERT INTO decision_proposals VALUES (?, ?, ?)", proposals)
        files = [(decision.id, change.file) for change in decision.changes]
        db.executemany("INSERT INTO decision_files VALUES (?, ?)", files)


def conclude(db: Store, decision_id: str, outcome: Literal["done", "abandoned"]) -> None:
    db.execute("INSERT INTO decision_outcomes VALUES (?, ?)", (decision_id, outcome))


def _select(db: Store, source: str, *values: object) -> list[Decision]:
    """With their files at the paths that those have now."""
    rows = db.execute(f"SELECT seq, project_id, data FROM {source} ORDER BY seq", values).fetchall()
    moved = _renames(db) if rows else {}
    found = []
    for seq, project_id, data in rows:
        since = tuple(renames for last, renames in moved.get(project_id, ()) if seq <= last)
        decision = _decode(reduce(moves.renamed_in, since, data))
        found.append(msgspec.structs.replace(decision, renames=since) if since else decision)
    return found


def _renames(db: Store) -> dict[str, list[tuple[int, dict[str, str]]]]:
    """By project, each move of its folder or its auto-memory, with the last decision that came before."""
    query = """SELECT seq, data FROM standing_decisions
        WHERE project_id = ? AND json_extract(CAST(data AS TEXT), '$.brought') != '{}'"""
    found = {}
    for project_id, trail in moves.trails(db).items():
        if trail.moves:
            steps = [(move.last_decision, {move.old: move.new}) for move in trail.moves]
            steps += [(seq - 1, _decode(data).brought) for seq, data in db.execute(query, (project_id,))]
            found[project_id] = sorted(steps, key=lambda step: step[0])
    return found


def unfinished(db: Store) -> list[Decision]:
    return _select(db, "decisions WHERE id NOT IN (SELECT decision_id FROM decision_outcomes)")


def history(db: Store) -> list[Decision]:
    """Every decision that was carried out, undos included, oldest first."""
    return _select(db, "done_decisions")


def in_force(db: Store, kind: Kind | None = None, project_id: str | None = None) -> list[Decision]:
    """The decisions that were not undone, oldest first."""
    source = "standing_decisions WHERE kind = coalesce(?, kind) AND project_id = coalesce(?, project_id)"
    return _select(db, source, kind, project_id)


def last_on_file(db: Store, file: str) -> Decision | None:
    """The latest decision that wrote this file."""
    names = {file}
    for steps in _renames(db).values():
        for _, renames in reversed(steps):
            names |= {moves.renamed(name, {new: old}) for name in names for old, new in renames.items()}
    source = """decisions WHERE seq IN (SELECT max(seq) FROM done_decisions JOIN decision_files
        ON decision_id = id WHERE file IN (SELECT value FROM json_each(?)) GROUP BY project_id, file)"""
    latest = reversed(_select(db, source, msgspec.json.encode(names).decode()))
    return next((one for one in latest if any(change.file == file for change in one.changes)), None)


def settled(db: Store, kind: Kind) -> set[tuple[str, str]]:
    """The id and evidence hash of each proposal with a decision of this kind in force."""
    query = """SELECT proposal_id, evidence_hash FROM standing_decisions
        JOIN decision_proposals ON decision_id = id WHERE kind = ?"""
    # The hash covers paths, so for a project that has moved it is made again.
    moved = (one for project_id in _renames(db) for one in in_force(db, kind, project_id))
    return {*db.execute(query, (kind,)), *((p.id, p.evidence_hash) for one in moved for p in one.proposals)}


def silenced(db: Store) -> set[tuple[str, str]]:
    """Rejected proposals. One comes back when its evidence hash changes."""
    return settled(db, "reject")


def reversal_stats(db: Store) -> tuple[int, int]:
    """How many approvals and rejections there were, and how many of them were undone."""
    counted = "SELECT count(*) FROM {} WHERE kind IN ('approve', 'reject')"
    (decided,) = db.execute(counted.format("done_decisions")).fetchone()
    (kept,) = db.execute(counted.format("standing_decisions")).fetchone()
    return decided, decided - kept


def arrived_at(db: Store, claim_id: str) -> float:
    """When the claim last entered its note."""
    query = "SELECT max(at) FROM claim_events WHERE claim_id = ? AND event != 'superseded'"
    return float(db.execute(query, (claim_id,)).fetchone()[0] or 0)


def extend_rejection(db: Store, decision_id: str, proposal_id: str, evidence_hash: str) -> None:
    """Let it cover further grounds."""
    db.execute(
        """INSERT INTO decision_proposals (decision_id, proposal_id, evidence_hash) SELECT ?1, ?2, ?3
        EXCEPT SELECT decision_id, proposal_id, evidence_hash FROM decision_proposals
        WHERE decision_id = ?1""",
        (decision_id, proposal_id, evidence_hash),
    )
