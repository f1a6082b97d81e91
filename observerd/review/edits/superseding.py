"""Plans the edit for one alert: new text takes the place of the claim, or the claim goes."""

from observerd.review.edits import companions, cutting
from observerd.review.edits.changeset import Changeset, EditedFile
from observerd.review.edits.locating import changed, locate
from signals.edits import fitting, structure
from signals.edits.masking import false_words_of
from signals.secrets import restore
from signals.text import comparing
from store.decisions import Proposal, Rewrite
from store.errors import UserError
from store.records import Claim


def plan_alert(changeset: Changeset, proposal: Proposal, *, marks: bool) -> None:
    assert proposal.alert is not None
    edited = changeset.open(proposal.file or "")
    if proposal.claim is None:
        if edited.before is None:
            raise changed(proposal)
        companions.retire(changeset, edited, proposal.id)
        return
    located = locate(changeset, proposal)
    if located is None:
        return
    if proposal.action == "rewrite":
        raise no_edit(proposal)
    claim, fix = located
    old = edited.stored(claim)
    if fix:
        _replace(changeset, edited, claim, fix, proposal)
    elif claim.kind == "pattern":
        raise UserError(
            f"Without its pattern, {edited.file} could load in every session; nothing was written.",
            hint="Give another pattern with `--fix`, or edit the front matter yourself.",
        )
    elif claim.kind == "description":
        _replace(changeset, edited, claim, companions.plain_description(edited), proposal)
    else:
        mark = proposal.id if marks and not edited.is_tracked else ""
        along = _removed_with(changeset, edited, claim, proposal)
        cutting.cut(changeset, edited, claim, along, proposal_id=proposal.id, mark=mark)
    # A hygiene alert is about where or how a claim is kept, so it says nothing against its words elsewhere.
    if proposal.alert.level != "hygiene":
        is_correction = proposal.action == "correct" and not proposal.block
        false = false_words_of(proposal.alert)[0]
        companions.follow_echoes(changeset, edited, old, fix if is_correction else None, false)
    if not fix and companions.says_nothing(edited):
        companions.retire(changeset, edited, proposal.id, emptied=True)


def no_edit(proposal: Proposal) -> UserError:
    return UserError(
        f"Proposal {proposal.id} has no safe edit yet; nothing was written.",
        hint=f"Give one with `observerd review approve {proposal.id} --fix TEXT`, have a model write one "
        f"with `observerd review draft {proposal.id}`, or supersede the whole claim with `--remove`.",
    )


def _removed_with(changeset: Changeset, edited: EditedFile, claim: Claim, proposal: Proposal) -> list[Claim]:
    assert proposal.alert is not None
    if proposal.block:
        start, end = fitting.span_of(edited.ledger.text, claim, proposal.block)
        inside = [one for one in edited.outline(start, end).claims if start <= one.start < end]
        along = [one for one in inside if one.start != claim.start]
        return along + cutting.other_lines(edited.ledger.text, start, end, inside)
    if proposal.fix == "":
        changeset.warnings += cutting.costs(edited.stored(claim), false_words_of(proposal.alert))
    is_unit = proposal.fix is None and proposal.alert.origin == "rules"
    return cutting.companions_of(changeset, edited, claim, is_unit=is_unit)


def _replace(changeset: Changeset, edited: EditedFile, claim: Claim, fix: str, proposal: Proposal) -> None:
    text, block = edited.ledger.text, proposal.block
    start, end = fitting.span_of(text, claim, block) if block else (claim.start, claim.end)
    exact = restore(fix, text[start:end], edited.secrets(start, end))
    if exact is None:
        raise UserError(
            f"The fix of proposal {proposal.id} moves a hidden secret; nothing was written.",
            hint=f"Edit {edited.file} yourself.",
        )
    change = fitting.fitted(text, claim, exact, block)
    if change.new == text[start:end]:
        raise UserError(
            f"The fix of proposal {proposal.id} is the same as the claim; nothing was written.",
            hint="Reject the proposal if the claim is right.",
        )
    if damage := structure.damage(text, claim, change):
        raise unusable(proposal, damage)
    old = [edited.stored(claim)]
    old += [one for one in (_stored_in(edited, start, end) if block else ()) if one.start != claim.start]
    edited.ledger.rewrite(changeset.edit(edited, "rewrite", proposal_id=proposal.id), start, end, change.new)
    end = start + len(change.new)
    new = [one.text for one in _stored_in(edited, start, end)] if block else [edited.redacted(start, end)]
    for one in old:
        became = _likest(one.text, new) if block else new[0]
        if one is old[0]:
            stale = (one.text,) if became != one.text else ()
            changeset.rewrites.append(Rewrite(claim=one, became=became, stale=stale, proposal_id=proposal.id))
        elif became != one.text:
            changeset.rewrites.append(Rewrite(claim=one, became=became, stale=()))


def unusable(proposal: Proposal, objection: str) -> UserError:
    return UserError(
        f"The fix of proposal {proposal.id} cannot be used: {objection}; nothing was written.",
        hint="Give another text with `--fix`, or edit the note yourself.",
    )


def _stored_in(edited: EditedFile, start: int, end: int) -> list[Claim]:
    return [edited.stored(one) for one in edited.outline(start, end).claims if start <= one.start < end]


def _likest(old: str, new: list[str]) -> str:
    """What a claim of a rewritten block has become; empty if nothing is like it."""
    score, text = max(((comparing.likeness(old, one), one) for one in new), default=(0, ""))
    return text if score >= 0.4 else ""
