"""Which edit a proposal offers, when several have been written for it."""

from collections.abc import Sequence
from functools import cache

from msgspec.structs import replace

from signals.edits import fitting
from store import alerts, decisions, drafts, notes
from store.db import Store
from store.decisions import Proposal
from store.records import Block

USER = "user"
COPY = "approved copy"


def with_text(proposal: Proposal, fix: str, author: str, block: Block | None = None) -> Proposal:
    """No text means that the claim, or the block, goes."""
    return replace(proposal, action="correct" if fix else "supersede", fix=fix, author=author, block=block)


def with_best_edits(db: Store, project_id: str, found: Sequence[Proposal]) -> list[Proposal]:
    """The user's draft, the edit approved for a copy, a model's draft, a known correction, a verdict's."""
    if not any(proposal.claim for proposal in found):
        return list(found)
    drafted = {
        draft.proposal_id: draft for draft in drafts.of_project(db, project_id) if draft.fix is not None
    }
    verdicts = {
        alert.claim_id: alert
        for alert in alerts.raised(db, project_id)
        if alert.origin == "model" and alert.fix
    }
    approved = {
        _statement(one): one
        for decision in decisions.in_force(db, "approve", project_id)
        for one in decision.proposals
        if one.claim and one.author and one.fix is not None
    }
    note_text = cache(lambda file: notes.latest_text(db, project_id, file))

    def best(proposal: Proposal) -> Proposal:
        claim, alert = proposal.claim, proposal.alert
        if claim is None or alert is None:
            return proposal
        choices = []
        draft = drafted.get(proposal.id)
        # A correction that a model only confirms stays one decision with the others of its cause.
        is_news = (
            draft
            and draft.evidence_hash == proposal.evidence_hash
            and (draft.block or draft.fix != proposal.fix)
        )
        if draft and (draft.author == USER or is_news):
            choices.append(with_text(proposal, draft.fix or "", draft.author, draft.block))
        copy = approved.get(_statement(proposal))
        if copy and copy.alert and copy.alert.broke_in == alert.broke_in and alert.level != "hygiene":
            choices.append(with_text(proposal, copy.fix or "", COPY, copy.block))
        choices.sort(key=lambda choice: choice.author not in (USER, COPY))
        verdict = (
            verdicts.get(claim.id) if proposal.action != "correct" and alert.level != "hygiene" else None
        )
        if verdict and verdict.fix and alert.subject not in verdict.fix:
            choices.append(with_text(proposal, verdict.fix, verdict.judged_by))
        fits = (c for c in choices if not c.block or fitting.holds(note_text(claim.file), claim, c.block))
        return next(fits, proposal)

    return list(map(best, found))


def _statement(proposal: Proposal) -> tuple[object, ...]:
    """The same for a claim's copies in other notes and worktrees."""
    claim, subject = proposal.claim, proposal.alert.subject if proposal.alert else ""
    return (" ".join(claim.text.split()), claim.context[-1:], subject) if claim else ()
