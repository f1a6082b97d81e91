"""Plans the reverse of an approval, on the notes as they are now."""

from observerd.review.edits import archive
from observerd.review.edits.changeset import Changeset, EditedFile, ledger_since
from observerd.review.edits.ledger import Edit, Ledger
from store import decisions
from store.decisions import Decision
from store.errors import UserError


def plan_undo(changeset: Changeset, decision: Decision) -> None:
    """Raises UserError if none of the decision's own edits can be taken back."""
    missed: list[tuple[EditedFile, Edit]] = []
    made: list[Edit] = []
    for change in decision.changes:
        edited, left = changeset.open(change.file), archive.ledger(decision, change.file)
        edits = _edits_of(left, decision)
        made += edits
        _prefer_own_ledger(edited, decision, edits)
        before, _ = archive.versions(decision, edited.file)
        if left.removed_by and edited.foreign and edited.before not in (None, before):
            raise _refusal(decision, f"{edited.file} has been written again since it was archived")
        kept = _edits_of(edited.ledger, decision)
        missed += [
            (edited, edit) for edit in edits if edit not in kept and not _is_back(edited, decision, edit)
        ]
        if edited.ledger.removed_by == decision.id or any(edit.proposal_id for edit in kept):
            _bring_back(changeset, edited, decision)
        _take_back(changeset, edited, kept)
    own = [edit for edit in made if edit.proposal_id]
    if own and all(any(edit == lost for _, lost in missed) for edit in own):
        file = next(edited.file for edited, edit in missed if edit.proposal_id)
        raise _refusal(decision, f"The place in {file} has been changed or removed since the approval")
    if decision.changes and all(edited.before == edited.after() for edited in changeset.touched()):
        if missed:
            raise _refusal(decision, f"{missed[0][0].file} has changed since the approval")
        changeset.warnings.append("The old text was back already, so no file was changed")
    changeset.warnings += [
        f"Part of {file} has changed since, and was left as it is. "
        f"Its old text is in {archive.folder(decision)}"
        for file in sorted({edited.file for edited, _ in missed})
    ]


def _edits_of(ledger: Ledger, decision: Decision) -> list[Edit]:
    return [edit for edit in ledger.edits if edit.decision_id == decision.id]


def _prefer_own_ledger(edited: EditedFile, decision: Decision, edits: list[Edit]) -> None:
    """A review on another branch makes the newest ledger forget edits that have come back with this one."""
    kept = len(_edits_of(edited.ledger, decision))
    if kept < len(edits) or (edited.before is None and not edited.ledger.segments):
        own = ledger_since(decision, edited.file, edited.before)
        if own and (own.removed_by or len(_edits_of(own, decision)) > kept):
            edited.ledger = own


def _is_back(edited: EditedFile, decision: Decision, edit: Edit) -> bool:
    """Whether the edit has been reversed already, by hand or by another undo."""
    if edit.how == "insert":
        return edited.before is None
    old = {
        (r.claim.text, r.claim.context[-1:])
        for r in decision.rewrites
        if (r.claim.file, r.proposal_id) == (edited.file, edit.proposal_id)
    }
    return old <= {(claim.text, claim.context[-1:]) for claim in map(edited.stored, edited.claims())}


def _bring_back(changeset: Changeset, edited: EditedFile, undone: Decision) -> None:
    """An archived note returns with the links to it, whichever decision archived it."""
    archiver, edited.ledger.removed_by = edited.ledger.removed_by, ""
    changeset.touch(edited)
    for decision in decisions.in_force(changeset.db, "approve") if archiver not in ("", undone.id) else []:
        for change in decision.changes if decision.id == archiver else ():
            other = changeset.open(change.file)
            links = [
                edit for edit in _edits_of(other.ledger, decision) if edit.follows_removal_of == edited.file
            ]
            _take_back(changeset, other, links)


def _take_back(changeset: Changeset, edited: EditedFile, edits: list[Edit]) -> None:
    for edit in reversed(edits):
        if blocker := edited.ledger.blocker(edit):
            later = next(d for d in decisions.history(changeset.db) if d.id == blocker.decision_id)
            raise UserError(
                f"A later approval changed the same words in {edited.file}; nothing was written.",
                hint=f"Run `observerd review undo {later.proposals[0].id}` first.",
            )
        edited.ledger.take_back(edit)
        changeset.touch(edited)
        if (
            edit.how == "insert"
            and edited.ledger.created
            and not edited.ledger.text
            and not edited.ledger.edits
        ):
            edited.ledger.removed_by = changeset.decision_id


def _refusal(decision: Decision, cause: str) -> UserError:
    return UserError(
        f"{cause}; nothing was written.",
        hint=f"The old text is in {archive.folder(decision)}; copy back what you want.",
    )
