"""Finds a proposal's claim in the note as it is now."""

import os
from collections.abc import Sequence

from observerd.review.edits.changeset import Changeset
from signals.edits import fitting, members
from signals.edits.masking import false_words_of
from signals.secrets import redact
from signals.text import comparing
from store import claims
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
    stored = claims.live(changeset.db, proposal.project_id, edited.file)
    ours = [
        r for r in (*_rewrites_since(changeset, proposal), *changeset.rewrites) if r.claim.file == edited.file
    ]
    if all((r.claim.text, r.claim.start) != (wanted.text, wanted.start) for r in ours):
        for up_to in (wanted.end, len(edited.ledger.text) + 1):
            exact = edited.present(up_to)
            found = _find(list(exact), wanted, stored)
            if found and found.end <= up_to:
                if proposal.block and not fitting.holds(redact(edited.ledger.text), found, proposal.block):
                    raise _overlapping(proposal)
                return exact[found], fix
    text = wanted.text
    for rewrite in ours:
        text = rewrite.became if rewrite.claim.text == text else text
    if not text or (edited.ledger.removed_by and ours):
        return None
    exact = edited.present(len(edited.ledger.text) + 1)
    heirs = [claim for claim in exact if text != wanted.text and claim.text == text]
    if not heirs:
        raise changed(proposal)
    heir = min(heirs, key=lambda claim: abs(claim.start - wanted.start))
    return _for_heir(proposal, exact[heir], text)


def _for_heir(proposal: Proposal, heir: Claim, text: str) -> tuple[Claim, str | None] | None:
    """Carry a proposal over to what an earlier approval made of its claim."""
    assert proposal.claim is not None
    assert proposal.alert is not None
    old, false = proposal.claim.text, false_words_of(proposal.alert)[0]
    if proposal.fix == text or (
        comparing.mentions(old, false.words) and not comparing.mentions(text, false.words)
    ):
        return None
    if proposal.block:
        raise _overlapping(proposal)
    is_whole = proposal.fix == "" or (proposal.fix is None and proposal.alert.level == "hygiene")
    if is_whole or proposal.action == "rewrite":
        return heir, proposal.fix
    merged = None
    if proposal.action == "supersede":
        merged = members.without(text, false, ())
    elif proposal.fix:
        merged = comparing.merge(old, text, proposal.fix)
    if merged is None:
        raise _overlapping(proposal)
    return None if merged == text else (heir, merged)


def _overlapping(proposal: Proposal) -> UserError:
    return UserError(
        f"Proposal {proposal.id} changes words that another edit has changed; nothing was written.",
        hint="`observerd review list` shows what is still wrong with the new text.",
    )


def _rewrites_since(changeset: Changeset, proposal: Proposal) -> list[Rewrite]:
    """What approvals have done since one of them took this proposal off the queue."""
    approvals = changeset.approvals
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
