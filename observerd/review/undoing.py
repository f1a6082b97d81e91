"""Drafts the reverse of an approval, on the notes as they are now."""

from observerd.review import archive
from observerd.review.draft import Draft, Sheet, ledger_since
from observerd.review.ledger import Edit, Ledger
from observerd.review.locating import stored_form
from store import decisions
from store.decisions import Decision
from store.errors import UserError


def draft_undo(draft: Draft, decision: Decision) -> None:
    """Raises UserError if none of the decision's own edits can be taken back."""
    missed: list[tuple[Sheet, Edit]] = []
    made: list[Edit] = []
    for change in decision.changes:
        sheet, left = draft.open(change.file), archive.ledger(decision, change.file)
        edits = _edits_of(left, decision)
        made += edits
        _prefer_own_ledger(sheet, decision, edits)
        before, _ = archive.versions(decision, sheet.file)
        if left.removed_by and sheet.foreign and sheet.before not in (None, before):
            raise _refusal(decision, f"{sheet.file} has been written again since it was archived")
        kept = _edits_of(sheet.ledger, decision)
        missed += [
            (sheet, edit) for edit in edits if edit not in kept and not _is_back(sheet, decision, edit)
        ]
        if sheet.ledger.removed_by == decision.id or any(edit.proposal_id for edit in kept):
            _bring_back(draft, sheet, decision)
        _take_back(draft, sheet, kept)
    own = [edit for edit in made if edit.proposal_id]
    if own and all(any(edit == lost for _, lost in missed) for edit in own):
        file = next(sheet.file for sheet, edit in missed if edit.proposal_id)
        raise _refusal(decision, f"The place in {file} has been changed or removed since the approval")
    if decision.changes and all(sheet.before == sheet.after() for sheet in draft.touched()):
        if missed:
            raise _refusal(decision, f"{missed[0][0].file} has changed since the approval")
        draft.warnings.append("The old text was back already, so no file was changed")
    draft.warnings += [
        f"Part of {file} has changed since, and was left as it is. "
        f"Its old text is in {archive.folder(decision.id)}"
        for file in sorted({sheet.file for sheet, _ in missed})
    ]


def _edits_of(ledger: Ledger, decision: Decision) -> list[Edit]:
    return [edit for edit in ledger.edits if edit.decision_id == decision.id]


def _prefer_own_ledger(sheet: Sheet, decision: Decision, edits: list[Edit]) -> None:
    """A review on another branch makes the newest ledger forget edits that have come back with this one."""
    kept = len(_edits_of(sheet.ledger, decision))
    if kept < len(edits) or (sheet.before is None and not sheet.ledger.pieces):
        own = ledger_since(decision, sheet.file, sheet.before)
        if own and (own.removed_by or len(_edits_of(own, decision)) > kept):
            sheet.ledger = own


def _is_back(sheet: Sheet, decision: Decision, edit: Edit) -> bool:
    """Whether the edit has been reversed already, by hand or by another undo."""
    if edit.how == "insert":
        return sheet.before is None
    old = {
        (r.claim.text, r.claim.context[-1:])
        for r in decision.rewrites
        if (r.claim.file, r.proposal_id) == (sheet.file, edit.proposal_id)
    }
    return old <= {(claim.text, claim.context[-1:]) for claim in map(stored_form, sheet.claims())}


def _bring_back(draft: Draft, sheet: Sheet, undone: Decision) -> None:
    """An archived note returns with the links to it, whichever decision archived it."""
    archiver, sheet.ledger.removed_by, sheet.touched = sheet.ledger.removed_by, "", True
    for decision in decisions.standing(draft.db, "approve") if archiver not in ("", undone.id) else []:
        for change in decision.changes if decision.id == archiver else ():
            other = draft.open(change.file)
            links = [
                edit for edit in _edits_of(other.ledger, decision) if edit.follows_removal_of == sheet.file
            ]
            _take_back(draft, other, links)


def _take_back(draft: Draft, sheet: Sheet, edits: list[Edit]) -> None:
    for edit in reversed(edits):
        if blocker := sheet.ledger.blocker(edit):
            later = next(d for d in decisions.history(draft.db) if d.id == blocker.decision_id)
            raise UserError(
                f"A later approval changed the same words in {sheet.file}; nothing was written.",
                hint=f"Run `observerd review undo {later.proposals[0].id}` first.",
            )
        sheet.ledger.take_back(edit)
        sheet.touched = True
        if edit.how == "insert" and sheet.ledger.created and not sheet.ledger.text and not sheet.ledger.edits:
            sheet.ledger.removed_by = draft.decision_id


def _refusal(decision: Decision, cause: str) -> UserError:
    return UserError(
        f"{cause}; nothing was written.",
        hint=f"The old text is in {archive.folder(decision.id)}; copy back what you want.",
    )
