"""Finds a proposal's claim in the note as it is now."""

import os
from collections.abc import Sequence

from observerd.review.edits.changeset import Changeset
from signals.text import comparing
from store import claims, decisions
from store.decisions import Proposal, Rewrite
from store.errors import UserError
from store.records import Claim


def locate(changeset: Changeset, proposal: Proposal) -> tuple[Claim, str | None] | None:
    """The exact claim, and the fix that suits it; None if another approval has already dealt with it.

    Raises UserError if anyone else has changed the claim.
    """
    assert proposal.claim is not None
    wanted, fix = proposal.claim, proposal.fix
    edited = changeset.open(wanted.file or "")
    exact = {edited.stored(claim): claim for claim in edited.claims()}
    present = list(exact)
    stored = claims.live(changeset.db, proposal.project_id, edited.file)
    ours = [
        r for r in (*_rewrites_since(changeset, proposal), *changeset.rewrites) if r.claim.file == edited.file
    ]
    if all(r.claim.key != wanted.key for r in ours) and (found := _find(present, wanted, stored)):
        return exact[found], fix
    text = wanted.text
    for rewrite in ours:
        text = rewrite.became if rewrite.claim.text == text else text
    if not text or (edited.ledger.removed_by and ours):
        return None
    heirs = [claim for claim in present if text != wanted.text and claim.text == text]
    if not heirs:
        raise changed(proposal)
    heir = min(heirs, key=lambda claim: abs(claim.start - wanted.start))
    return _for_heir(proposal, exact[heir], text)


def _for_heir(proposal: Proposal, heir: Claim, text: str) -> tuple[Claim, str | None] | None:
    """Carry a proposal over to what an earlier approval made of its claim."""
    assert proposal.claim is not None
    subject = proposal.alert.subject if proposal.alert else ""
    if proposal.fix is None:
        settled = comparing.mentions(proposal.claim.text, subject) and not comparing.mentions(text, subject)
        return None if settled else (heir, None)
    if not proposal.fix:
        return heir, ""
    merged = comparing.merge(proposal.claim.text, text, proposal.fix)
    if merged is None:
        raise UserError(
            f"Proposal {proposal.id} changes words that another approval has changed; nothing was written.",
            hint="`observerd review list` shows what is still wrong with the new text.",
        )
    return None if merged == text else (heir, merged)


def _rewrites_since(changeset: Changeset, proposal: Proposal) -> list[Rewrite]:
    """What approvals have done since one of them took this proposal off the queue."""
    approvals = decisions.in_force(changeset.db, "approve", proposal.project_id)
    for index, decision in enumerate(approvals):
        if any((other.id, other.claim) == (proposal.id, proposal.claim) for other in decision.displaced):
            return [rewrite for later in approvals[index:] for rewrite in later.rewrites]
    return []


def _find(present: Sequence[Claim], wanted: Claim, stored: Sequence[Claim]) -> Claim | None:
    """The same text can stand in a note twice and be true once, so a doubtful match is no match."""
    twins = [claim for claim in present if claim.text == wanted.text]
    known = [claim for claim in stored if claim.text == wanted.text]
    alike = [claim for claim in twins if claim.context == wanted.context]
    by_key = next((claim for claim in twins if claim.key == wanted.key), None)
    if by_key and (by_key in alike or (len(twins) == len(known) and wanted in known)):
        return by_key
    unique = len(alike) == 1 and sum(claim.context == wanted.context for claim in known) <= 1
    return alike[0] if unique else None


def changed(proposal: Proposal) -> UserError:
    if proposal.file and not os.path.lexists(proposal.file):
        cause = f"{proposal.file}, the note of proposal {proposal.id}, no longer exists"
    else:
        cause = f"The claim of proposal {proposal.id} has changed in {proposal.file}"
    return UserError(
        f"{cause}; nothing was written.",
        hint="Run `observerd audit` to check the current text.",
    )
