"""Approve, reject, snooze and undo. The command, the terminal and the page all decide through here."""

import os
import secrets
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from msgspec.structs import replace

from observerd.base import locks
from observerd.base.config import Config
from observerd.base.display import short_path
from observerd.base.review_settings import Destination
from observerd.review import guards, journal, queue, recovery, verifying
from observerd.review.edits.adding import plan_addition
from observerd.review.edits.changeset import Changeset
from observerd.review.edits.locating import changed
from observerd.review.edits.moving_memory import is_stranded, plan_memory_move
from observerd.review.edits.superseding import plan_alert
from observerd.review.edits.undoing import plan_undo
from signals.notes.index import INDEX
from signals.secrets import redact
from store import claims, decisions, projects
from store.db import Store
from store.decisions import Decision, Kind, Proposal
from store.errors import UserError
from store.ids import digest
from store.records import Claim, Signal, alert_on

DAY = 86_400
_HEADLINES = {"approve": "Approved", "reject": "Rejected", "snooze": "Snoozed", "undo": "Undid"}


@dataclass(frozen=True)
class Receipt:
    """What became of a request. With no decision, an earlier approval had already dealt with it."""

    proposals: Sequence[Proposal]
    decision: Decision | None
    warnings: Sequence[str] = ()
    checks: list[verifying.Check] = field(default_factory=list)
    copies: list[verifying.Copy] = field(default_factory=list)

    @property
    def headline(self) -> str:
        return _HEADLINES[self.decision.kind] if self.decision else "Already settled:"


def root_of(db: Store, project_id: str) -> Path:
    project = projects.get(db, project_id)
    assert project is not None
    return Path(project.root)


def plan_approval(
    db: Store, config: Config, proposals: Sequence[Proposal], to: Destination | None = None
) -> Changeset:
    """What approving these proposals as one decision would do. Nothing is written."""
    _require_calm(db, proposals)
    changeset, root = _new_changeset(db, proposals[0].project_id), root_of(db, proposals[0].project_id)
    for proposal in sorted(proposals, key=_position, reverse=True):
        if is_stranded(proposal):
            changeset.brought |= plan_memory_move(changeset, proposal, root)
        elif proposal.addition:
            plan_addition(changeset, proposal, root, to or config.review.add_to)
        elif proposal.file:
            plan_alert(changeset, proposal, marks=config.review.marks)
    guards.require_calm(db, changeset.project_id, [edited.file for edited in changeset.touched()])
    changeset.warnings += [
        f"{short_path(edited.file)} has hard links, which will keep the old text"
        for edited in changeset.touched()
        if edited.before is not None and os.stat(edited.file).st_nlink > 1
    ]
    changeset.warnings += verifying.side_effects(changeset, root)
    return changeset


def _require_calm(db: Store, proposals: Sequence[Proposal]) -> None:
    for proposal in proposals:
        guards.require_calm(db, proposal.project_id, [proposal.file])


def fingerprint(changeset: Changeset) -> str:
    """Stands for a diff, so that what is approved is what was shown."""
    return digest(*(change.file + change.before + change.after for change in changeset.changes()))


def approve(
    db: Store,
    config: Config,
    groups: Sequence[Sequence[Proposal]],
    *,
    to: Destination | None = None,
    shown: str | None = None,
) -> list[Receipt | UserError]:
    """Make one decision of each group. A group that is refused does not stop the others."""
    recovery.catch_up(db, config)
    waiting = _waiting_now(db, config, [proposal for group in groups for proposal in group])
    outcomes: list[Receipt | UserError] = []
    for group in sorted(groups, key=lambda group: _position(group[0]), reverse=True):
        try:
            _require_calm(db, group)
            _require_current(db, group, waiting)
            outcomes.append(_approve(db, config, group, list(waiting.values()), to, shown))
        except UserError as error:
            outcomes.append(error)
    late = [problem.message for problem in recovery.catch_up(db, config)]
    return [
        _with_copies(db, config, one, late) if isinstance(one, Receipt) else one for one in reversed(outcomes)
    ]


def _with_copies(db: Store, config: Config, receipt: Receipt, late: list[str]) -> Receipt:
    decision = receipt.decision
    if decision is None:
        return receipt
    checks = verifying.check_again(receipt.checks, decision, root_of(db, decision.project_id))
    copies = verifying.surviving_copies(db, config, decision)
    return Receipt(receipt.proposals, decision, [*receipt.warnings, *late], checks, copies)


def approve_one(
    db: Store,
    config: Config,
    proposals: Sequence[Proposal],
    *,
    to: Destination | None = None,
    shown: str | None = None,
) -> Receipt:
    """Approve the proposals as one decision. `shown` is the fingerprint of the diff that the user saw."""
    [outcome] = approve(db, config, [proposals], to=to, shown=shown)
    if isinstance(outcome, UserError):
        raise outcome
    return outcome


def supersede_claim(
    db: Store, config: Config, project_id: str, claim: Claim, reason: str, fix: str | None = None
) -> Receipt:
    """Approve superseding a stored claim that has no alert. `undo` takes the id of the receipt's proposal."""
    signal = Signal(rule="requested", level="stale", strength=1, subject=claim.text, message=reason, fix=fix)
    alert = alert_on(claim, signal, project_id=project_id, origin="rewritten", score=1, judged_by="user")
    proposal = queue.from_alert(db, alert)
    if proposal is None:
        raise UserError(f"The claim is no longer in {claim.file}.", hint="Run `observerd audit`.")
    receipt = _approve(db, config, [proposal], [], None, None)
    recovery.catch_up(db, config)
    return receipt


def _waiting_now(db: Store, config: Config, wanted: Sequence[Proposal]) -> dict[str, Proposal]:
    """With no daemon running the queue may be old, and an approval must not act on grounds that are gone."""
    waiting: dict[str, Proposal] = {}
    for project_id in {proposal.project_id for proposal in wanted}:
        recovery.audit_again(db, config, project_id)
        waiting |= {proposal.id: proposal for proposal in queue.proposals(db, config, project_id, True)}
    return waiting


def _require_current(db: Store, group: Sequence[Proposal], waiting: dict[str, Proposal]) -> None:
    displaced = {p.id for decision in decisions.in_force(db, "approve") for p in decision.displaced}
    for proposal in group:
        now = waiting.get(proposal.id)
        if now and now.evidence_hash == proposal.evidence_hash:
            continue
        if now is None and proposal.id in displaced:
            continue
        if proposal.file and proposal.claim and claims.get(db, proposal.claim.id) is None:
            raise changed(proposal)
        raise UserError(
            f"The grounds for proposal {proposal.id} have changed; nothing was written.",
            hint="`observerd review list` shows the queue as it is now.",
        )


def _approve(
    db: Store,
    config: Config,
    group: Sequence[Proposal],
    waiting: Sequence[Proposal],
    to: Destination | None,
    shown: str | None,
) -> Receipt:
    with locks.exclusive(recovery.LOCK):
        changeset = plan_approval(db, config, group, to)
        if shown is not None and shown != fingerprint(changeset):
            raise UserError(
                "The note has changed since this diff was made; nothing was written.",
                hint="Look at the new diff, then decide again.",
            )
        if group[0].file and not changeset.touched():
            return Receipt(group, None)
        ids, hit = {p.id for p in group}, {(r.claim.file, r.claim.text) for r in changeset.rewrites}
        archived = {edited.file for edited in changeset.touched() if edited.ledger.removed_by}
        displaced = [
            other
            for other in waiting
            if other.id not in ids and other.claim and other.alert
            if other.file in archived or (other.file, other.claim.text) in hit
            # With one of two equal lines gone, the other is no duplicate.
            if other.alert.level != "hygiene" or other.claim.id in {p.claim.id for p in group if p.claim}
        ]
        decision = replace(_decision("approve", group, changeset), displaced=tuple(displaced))
        journal.carry_out(db, decision, changeset)
    return Receipt(
        group,
        decision,
        changeset.warnings,
        verifying.check(changeset, decision, root_of(db, decision.project_id)),
    )


def reject(db: Store, proposals: Sequence[Proposal]) -> Receipt:
    """Keep the claims, and stay quiet about them until the evidence changes."""
    return _record(db, "reject", proposals, None)


def snooze(db: Store, config: Config, proposals: Sequence[Proposal]) -> Receipt:
    return _record(db, "snooze", proposals, time.time() + config.review.snooze_days * DAY)


def _record(db: Store, kind: Kind, proposals: Sequence[Proposal], until: float | None) -> Receipt:
    changeset = _new_changeset(db, proposals[0].project_id)
    decision = replace(_decision(kind, proposals, changeset), until=until)
    with locks.exclusive(recovery.LOCK):
        journal.carry_out(db, decision, changeset)
    return Receipt(proposals, decision)


def undo(db: Store, config: Config, prefix: str) -> Receipt:
    """Take back the latest decision in force on the proposal with this id or unique prefix."""
    recovery.reconcile(db)
    with locks.exclusive(recovery.LOCK):
        guards.require_present(db, _find_decision(db, prefix))
        undone = _find_decision(db, prefix)  # again: its project may have been found at a new place
        guards.require_undoable(db, undone)
        changeset = _new_changeset(db, undone.project_id)
        plan_undo(changeset, undone)
        decision = replace(_decision("undo", undone.proposals, changeset), undoes=undone.id)
        journal.carry_out(db, decision, changeset)
    late = [problem.message for problem in recovery.catch_up(db, config)]
    return Receipt(undone.proposals, decision, [*changeset.warnings, *late])


def _find_decision(db: Store, prefix: str) -> Decision:
    in_force = decisions.in_force(db)
    by_proposal = {proposal.id: decision for decision in in_force for proposal in decision.proposals}
    if exact := next((decision for decision in in_force if decision.id == prefix), None):
        return exact
    if match := queue.full_id(prefix, by_proposal):
        return by_proposal[match]
    raise UserError(
        f"No standing decision has the id {prefix}; nothing was done.",
        hint="`observerd review history` lists the decisions that can be undone.",
    )


def _new_changeset(db: Store, project_id: str) -> Changeset:
    return Changeset(db, f"{time.strftime('%Y%m%d-%H%M%S')}-{secrets.token_hex(4)}", project_id)


def _decision(kind: Kind, proposals: Sequence[Proposal], changeset: Changeset) -> Decision:
    written = {rewrite.proposal_id: rewrite.became for rewrite in changeset.rewrites}  # redacted in its note
    return Decision(
        id=changeset.decision_id,
        project_id=changeset.project_id,
        kind=kind,
        at=time.time(),
        proposals=tuple(replace(p, fix=p.fix and written.get(p.id, redact(p.fix))) for p in proposals),
        changes=changeset.changes(),
        rewrites=tuple(changeset.rewrites),
        brought=changeset.brought,
    )


def _position(proposal: Proposal) -> tuple[bool, str, int]:
    """Edits are made from the end of a note, so that none moves the next; indexes come after their notes."""
    file = proposal.file or ""
    return os.path.basename(file) != INDEX, file, proposal.claim.start if proposal.claim else -1
