"""Approve, reject, snooze and undo. The command, the terminal and the page all decide through here."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache

from msgspec.structs import replace

from observerd.base import locks
from observerd.base.config import Config
from observerd.base.display import short_path
from observerd.base.review_settings import Destination
from observerd.review import checking, guards, journal, queue, recovery, sharing, verifying
from observerd.review.edits.changeset import Changeset, new_changeset, new_decision_id
from observerd.review.edits.locating import changed
from observerd.review.edits.undoing import plan_undo
from observerd.review.planning import Planner, fingerprint, position
from signals.secrets import redact
from store import claims, decisions
from store.db import Store
from store.decisions import Decision, Kind, Proposal, Rewrite
from store.errors import UserError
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
        return headline_of(self.decision) if self.decision else "Already settled:"


def headline_of(decision: Decision) -> str:
    if decision.kind == "reject" and decision.changes:
        return "Rejected for everybody"
    return _HEADLINES[decision.kind]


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
    outcomes: dict[str, Receipt | UserError] = {}
    for project_id in dict.fromkeys(group[0].project_id for group in groups):
        own = [group for group in groups if group[0].project_id == project_id]
        # With no daemon running the queue may be old, and an approval must not act on grounds that are gone.
        claim_sets = recovery.audit_again(db, config, project_id)
        waiting = {proposal.id: proposal for proposal in queue.proposals(db, config, project_id, True)}
        measured = checking.measure(claim_sets, [proposal for group in own for proposal in group])
        outcomes |= _approve(db, Planner(db, config, project_id, to, measured), own, waiting, shown)
    late = [problem.message for problem in recovery.catch_up(db, config)]
    left = cache(lambda project_id: queue.proposals(db, config, project_id, everything=True))
    for key, one in outcomes.items():
        if isinstance(one, Receipt) and one.decision:
            copies = verifying.surviving_copies(one.decision, left(one.decision.project_id))
            outcomes[key] = Receipt(one.proposals, one.decision, [*one.warnings, *late], one.checks, copies)
    return [outcomes[group[0].id] for group in sorted(groups, key=lambda group: position(group[0]))]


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
    group = [queue.with_fix(proposal, fix or "")]
    [outcome] = _approve(
        db, Planner(db, config, project_id, None, {}), [group], {proposal.id: proposal}
    ).values()
    recovery.catch_up(db, config)
    if isinstance(outcome, UserError):
        raise outcome
    return outcome


def _approve(
    db: Store,
    planner: Planner,
    groups: Sequence[Sequence[Proposal]],
    waiting: Mapping[str, Proposal],
    shown: str | None = None,
) -> dict[str, Receipt | UserError]:
    """By the id of each group's first proposal. Every file is written, archived and verified once."""
    changeset = planner.changeset
    outcomes: dict[str, Receipt | UserError] = {}
    planned: list[Receipt] = []
    with locks.exclusive(recovery.LOCK):
        for group in sorted(groups, key=lambda group: position(group[0]), reverse=True):
            try:
                outcomes[group[0].id] = receipt = _plan(planner, group, waiting)
                planned += [receipt] if receipt.decision else []
            except UserError as error:
                outcomes[group[0].id] = error
        if not planned:
            return outcomes
        warnings, made = planner.last_warnings(), _with_changes(planned, changeset)
        try:
            if shown is not None and shown != fingerprint(changeset):
                raise UserError(
                    "The note has changed since this diff was made; nothing was written.",
                    hint="Look at the new diff, then decide again.",
                )
            journal.carry_out(db, made, changeset)
        except UserError as error:
            return {key: one if isinstance(one, UserError) else error for key, one in outcomes.items()}
    checks = verifying.check(changeset, made, planner.root, planner.outcomes)
    for one, decision in zip(planned, made, strict=True):
        said = [*one.warnings, *(warnings if decision is made[0] else ())]
        outcomes[one.proposals[0].id] = Receipt(one.proposals, decision, said, checks[decision.id])
    return outcomes


def _plan(planner: Planner, group: Sequence[Proposal], waiting: Mapping[str, Proposal]) -> Receipt:
    """Add the group to the changeset as a decision of its own, which lacks its changes as yet."""
    changeset = planner.changeset
    changeset.decision_id, changeset.warnings, changeset.brought = new_decision_id(), [], {}
    earlier = len(changeset.rewrites)
    planner.require_calm([proposal.file for proposal in group])
    _require_current(changeset, group, waiting)
    planner.add(group)
    files, rewrites = changeset.touched_by(changeset.decision_id), changeset.rewrites[earlier:]
    if group[0].file and not files:
        return Receipt(group, None)
    ids, claim_ids = {p.id for p in group}, {p.claim.id for p in group if p.claim}
    hit = {(rewrite.claim.file, rewrite.claim.text) for rewrite in rewrites}
    archived = {edited.file for edited in files if edited.ledger.removed_by}
    displaced = [
        other
        for other in waiting.values()
        if other.id not in ids and other.claim and other.alert
        if other.file in archived or (other.file, other.claim.text) in hit
        # With one of two equal lines gone, the other is no duplicate.
        if other.alert.level != "hygiene" or other.claim.id in claim_ids
    ]
    decision = _decision("approve", group, changeset, rewrites)
    return Receipt(group, replace(decision, displaced=tuple(displaced)), changeset.warnings)


def _with_changes(planned: Sequence[Receipt], changeset: Changeset) -> list[Decision]:
    made, changes = [one.decision for one in planned if one.decision], changeset.changes()
    return [
        replace(
            decision,
            changes=tuple(c for c in changes if decision.id in changeset.open(c.file).touched_by),
            written_with=made[0].id if made[1:] else None,
        )
        for decision in made
    ]


def _require_current(
    changeset: Changeset, group: Sequence[Proposal], waiting: Mapping[str, Proposal]
) -> None:
    for proposal in group:
        now = waiting.get(proposal.id)
        if now and _grounds(now) == _grounds(proposal):
            continue
        if now is None and any(p.id == proposal.id for one in changeset.approvals for p in one.displaced):
            continue
        if proposal.file and proposal.claim and claims.get(changeset.db, proposal.claim.id) is None:
            raise changed(proposal)
        raise UserError(
            f"The grounds for proposal {proposal.id} have changed; nothing was written.",
            hint="`observerd review list` shows the queue as it is now.",
        )


def _grounds(proposal: Proposal) -> tuple[str, str | None]:
    """A removal stops being safe when, say, a true line is nested under the claim."""
    return proposal.evidence_hash, proposal.alert.action if proposal.alert else None


def reject(db: Store, proposals: Sequence[Proposal]) -> Receipt:
    """Keep the claims, and stay quiet about them until the evidence changes."""
    return _record(db, "reject", proposals, None)


def reject_shared(db: Store, config: Config, proposals: Sequence[Proposal]) -> Receipt:
    """Reject one project's proposals, and write the comments that silence them for all who have the notes."""
    project_id = proposals[0].project_id
    recovery.audit_again(db, config, project_id)
    waiting = {proposal.id: proposal for proposal in queue.proposals(db, config, project_id, True)}
    changeset = new_changeset(db, project_id)
    with locks.exclusive(recovery.LOCK):
        guards.require_calm(db, project_id, {proposal.file for proposal in proposals})
        _require_current(changeset, proposals, waiting)
        current = [waiting.get(proposal.id, proposal) for proposal in proposals]
        sharing.plan_comments(changeset, current)
        decision = replace(_decision("reject", current, changeset), changes=changeset.changes())
        journal.carry_out(db, [decision], changeset)
    untracked = [short_path(edited.file) for edited in changeset.touched() if not edited.is_tracked]
    warnings = [f"Git does not track {file}, so others will not get the comment" for file in untracked]
    return Receipt(current, decision, [*warnings, *(one.message for one in recovery.catch_up(db, config))])


def snooze(db: Store, config: Config, proposals: Sequence[Proposal]) -> Receipt:
    return _record(db, "snooze", proposals, time.time() + config.review.snooze_days * DAY)


def _record(db: Store, kind: Kind, proposals: Sequence[Proposal], until: float | None) -> Receipt:
    changeset = new_changeset(db, proposals[0].project_id)
    decision = replace(_decision(kind, proposals, changeset), until=until)
    with locks.exclusive(recovery.LOCK):
        journal.carry_out(db, [decision], changeset)
    return Receipt(proposals, decision)


def undo(db: Store, config: Config, prefix: str) -> Receipt:
    """Take back the latest decision in force on the proposal with this id or unique prefix."""
    recovery.reconcile(db)
    with locks.exclusive(recovery.LOCK):
        guards.require_present(db, _find_decision(db, prefix))
        undone = _find_decision(db, prefix)  # again: its project may have been found at a new place
        guards.require_undoable(db, undone)
        changeset = new_changeset(db, undone.project_id)
        plan_undo(changeset, undone)
        if undone.kind == "reject" and undone.changes and not changeset.touched():
            changeset.warnings = [
                "The ignore comment is no longer where it was written. If it has moved, delete it"
            ]
        decision = replace(
            _decision("undo", undone.proposals, changeset), undoes=undone.id, changes=changeset.changes()
        )
        journal.carry_out(db, [decision], changeset)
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
        f"No decision that can be undone has the id {prefix}; nothing was done.",
        hint="`observerd review history` lists the decisions that can be undone.",
    )


def _decision(
    kind: Kind, proposals: Sequence[Proposal], changeset: Changeset, rewrites: Sequence[Rewrite] = ()
) -> Decision:
    written = {rewrite.proposal_id: rewrite.became for rewrite in rewrites}  # redacted in its note

    def stored(proposal: Proposal) -> Proposal:
        if not proposal.fix or proposal.block:
            return proposal
        return replace(proposal, fix=written.get(proposal.id, redact(proposal.fix)))

    return Decision(
        id=changeset.decision_id,
        project_id=changeset.project_id,
        kind=kind,
        at=time.time(),
        proposals=tuple(map(stored, proposals)),
        rewrites=tuple(rewrites),
        brought=changeset.brought,
    )
