"""Plans the edit for one alert: the false words go or are corrected, and the true ones stay."""

import json
import re
from pathlib import Path

from observerd.review.edits import companions, cutting, narrowing
from observerd.review.edits.changeset import Changeset, EditedFile
from observerd.review.edits.locating import changed, locate
from signals.git.command import GitError, git
from signals.git.locate import checkout_of
from signals.notes import front_matter
from signals.secrets import restore
from signals.text import comparing
from signals.text.comparing import Splice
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
    claim, fix = located
    # A hygiene alert is about where or how a claim is kept, so it says nothing against its words elsewhere.
    subject = "" if proposal.alert.level == "hygiene" else proposal.alert.subject.strip("`")
    # The user's own empty fix removes all of the claim, and not only the part about the subject.
    false_part, fix = "" if fix == "" else subject, fix or None
    if claim.kind == "description" and fix is None:
        fix = companions.description_without(edited, claim, false_part)
    if fix is None:
        mark = proposal.id if marks and not _is_tracked(Path(edited.file)) else ""
        _cut(changeset, edited, claim, false_part, proposal.id, mark)
    else:
        _correct(changeset, edited, claim, fix, proposal.id)
    if subject:
        companions.follow_echoes(changeset, edited, claim, fix if located[1] else None, subject)
    if fix is None and companions.says_nothing(edited):
        companions.retire(changeset, edited, proposal.id, emptied=True)


def _correct(changeset: Changeset, edited: EditedFile, claim: Claim, fix: str, proposal_id: str) -> None:
    old = edited.stored(claim)
    exact = restore(fix, claim.text, edited.secrets(claim.start, claim.end))
    if exact is None:
        raise UserError(
            f"The fix of proposal {proposal_id} moves a hidden secret; nothing was written.",
            hint=f"Edit {edited.file} yourself.",
        )
    new = _fitted(edited, claim, exact)
    if new == claim.text:
        raise UserError(
            f"The fix of proposal {proposal_id} is the same as the claim; nothing was written.",
            hint="Reject the proposal if the claim is right.",
        )
    edited.ledger.rewrite(
        changeset.edit(edited, "rewrite", proposal_id=proposal_id), claim.start, claim.end, new
    )
    became = edited.redacted(claim.start, claim.start + len(new))
    changeset.rewrites.append(Rewrite(claim=old, became=became, stale=(old.text,), proposal_id=proposal_id))


def _fitted(edited: EditedFile, claim: Claim, fix: str) -> str:
    """The fix with the line ends, indentation and quoting that its place needs."""
    text = edited.ledger.text
    first, *rest = re.split(r"\r\n|\r|\n", fix)
    if claim.kind in ("row", "heading") or (
        claim.kind == "description" and claim.line_start == claim.line_end
    ):
        first, rest = " ".join([first, *map(str.strip, rest)]), []
    if claim.kind == "description":
        return _as_yaml(edited, claim, edited.newline.join([first, *rest]))
    lead = re.split(r"[\r\n]", text[: claim.start])[-1]
    marker = re.match(r"(?:[ \t>]|(?:[-*+]|\d{1,9}[.)])(?=[ \t]))*", lead)
    indent = re.sub(r"[^\t>]", " ", marker[0]) if marker else ""
    kept = re.split(r"\r\n|\r|\n", claim.text)[1:]
    if any(not line.startswith(indent) for line in kept):  # the note's own lines do without it
        indent = ""
    rest = [line if line.startswith(indent) or not line else indent + line.lstrip() for line in rest]
    return edited.newline.join([first, *rest])


def _as_yaml(edited: EditedFile, claim: Claim, value: str) -> str:
    text = edited.ledger.text
    quoted = json.dumps(value, ensure_ascii=False)
    for spelling in (value, quoted, quoted[1:-1], value.replace("'", "''")):
        if not front_matter.parse(comparing.spliced(text, [Splice(claim.start, claim.end, spelling)])).error:
            return spelling
    return value  # the front matter was not valid before either


def _cut(
    changeset: Changeset, edited: EditedFile, claim: Claim, subject: str, proposal_id: str, mark: str
) -> None:
    children = len(cutting.children_of(edited, claim))
    hook = companions.false_hook(edited, claim, subject)
    parts = hook or narrowing.false_parts(claim, subject, has_children=bool(children))
    changeset.warnings += cutting.costs(edited.stored(claim), parts, subject, children)
    cutting.cut(changeset, edited, claim, parts, proposal_id=proposal_id, mark=mark)


def _is_tracked(path: Path) -> bool:
    checkout = checkout_of(path.parent)
    try:
        return checkout is not None and bool(git(checkout, "ls-files", "-z", "--", str(path)))
    except GitError:
        return True  # in doubt, leave no mark
