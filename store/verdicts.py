"""Verdicts with the probes that they rest on, and where each claim stands with the adjudicator."""

import time
from collections.abc import Mapping
from typing import Literal

import msgspec
from msgspec import Struct

from store.db import Store, transaction
from store.records import Evidence

Outcome = Literal["holds", "decayed", "born_invalid", "unverifiable"]
Tool = Literal["grep", "files", "count", "missing", "read", "list", "symbol", "manifest", "log"]


class Probe(Struct, frozen=True, omit_defaults=True):
    """A read-only measurement of a repository."""

    tool: Tool
    pattern: str = ""
    path: str = ""
    context: int = 0
    start: int = 0
    end: int = 0
    wide: bool = False  # a search shows more of its matches than usual


class Measurement(Struct, frozen=True):
    """A probe, and enough of its result to tell whether that has changed."""

    probe: Probe
    shown: int  # how many lines the model saw
    digest: str


class Verdict(Struct, frozen=True, kw_only=True, omit_defaults=True):
    outcome: Outcome
    model: str
    commit: str
    reason: str = ""
    subject: str = ""  # the false words of the claim
    fix: str | None = None  # replaces the claim's whole text
    evidence: tuple[Evidence, ...] = ()  # paths are relative to the checkout
    measurements: tuple[Measurement, ...] = ()
    signals: tuple[str, ...] = ()  # the rules' alerts that the model was shown
    lead: str = ""  # a digest of the user's words against the claim, if the model was shown any
    disputed: bool = False  # an accusation in doubt makes only a suspect
    remarks: tuple[str, ...] = ()

    @property
    def accuses(self) -> bool:
        return self.outcome in ("decayed", "born_invalid")


class VerdictState(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """One claim's place in the adjudicator's work."""

    question: str
    verdict: int | None = None  # its last verdict
    commit: str = ""  # where that verdict's probes were last run
    current: bool = False  # they gave the same results there
    overtaken: bool = False  # the rules have since raised an alert that the model did not see
    waiting_since: float = 0.0
    unchecked: int = 0  # times that the model had no room to check it
    failures: int = 0  # tries in a row that gave no usable answer
    lost_calls: int = 0  # since the last try that ended: perhaps paid for, and never answered
    cause: str = ""  # of the last failure
    failed_with: str = ""  # the model and its limits
    failed_at: str = ""  # the commit
    tried: float = 0.0  # when it last failed


_decode = msgspec.json.Decoder(Verdict).decode
_decode_state = msgspec.json.Decoder(VerdictState).decode


def add(db: Store, project_id: str, claim_id: str, question: str, verdict: Verdict) -> int:
    row = (project_id, claim_id, question, msgspec.json.encode(verdict), time.time())
    return db.execute("INSERT INTO verdicts VALUES (NULL, ?, ?, ?, ?, ?)", row).lastrowid or 0


def earlier(db: Store, project_id: str, question: str, limit: int) -> dict[int, Verdict]:
    """The latest verdicts on a question by number, newest first."""
    query = "SELECT seq, data FROM verdicts WHERE project_id = ? AND question = ? ORDER BY seq DESC LIMIT ?"
    return {seq: _decode(data) for seq, data in db.execute(query, (project_id, question, limit))}


def save_states(db: Store, project_id: str, states: Mapping[str, VerdictState]) -> None:
    rows = [(key, project_id, state.verdict, msgspec.json.encode(state)) for key, state in states.items()]
    if rows:
        with transaction(db):
            db.executemany("INSERT OR REPLACE INTO dockets VALUES (?, ?, ?, ?)", rows)


def states(db: Store, project_id: str) -> dict[str, tuple[VerdictState, Verdict | None]]:
    """By claim id, for the claims that stand now, each with its last verdict."""
    rows = db.execute(
        """SELECT dockets.claim_id, dockets.data, verdicts.data FROM dockets JOIN placements USING (claim_id)
        LEFT JOIN verdicts ON verdicts.seq = dockets.verdict WHERE dockets.project_id = ?""",
        (project_id,),
    )
    return {key: (_decode_state(state), _decode(data) if data else None) for key, state, data in rows}


def current(db: Store, project_id: str) -> dict[str, Verdict]:
    """By claim id, the verdicts that nothing has put in doubt since they were given."""
    return {
        claim_id: verdict
        for claim_id, (state, verdict) in states(db, project_id).items()
        if verdict and state.current and (verdict.accuses or not state.overtaken)
    }


def exist(db: Store, project_id: str) -> bool:
    """Whether a model has ever judged a claim of this project."""
    return db.execute("SELECT 1 FROM verdicts WHERE project_id = ?", (project_id,)).fetchone() is not None
